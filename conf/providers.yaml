# Where each provider is. A service that speaks Chat Completions needs only `base_url`, `key_envs` and `price_list`
# (its name in genai-prices). `accepts` holds for all its models, and accepts.yaml refines it. docs/models.md has more.
anthropic:
  base_url: https://api.anthropic.com
  base_url_env: ANTHROPIC_BASE_URL
  key_envs: [ANTHROPIC_API_KEY]
  price_list: anthropic
  dialect: anthropic
  has_batches: true
  surcharges: {us: 1.1}
  rate_headers: &anthropic_rates
    requests: anthropic-ratelimit-requests-{}
    input: anthropic-ratelimit-input-tokens-{}
    output: anthropic-ratelimit-output-tokens-{}
  accepts: {efforts: []}
openai:
  base_url: https://api.openai.com/v1
  base_url_env: OPENAI_BASE_URL
  key_envs: [OPENAI_API_KEY]
  price_list: openai
  has_batches: true
  surcharges: &openai_tiers {priority: 2, fast: 2, ultrafast: 6}
  counts_max_tokens: true
  rate_headers: {requests: "x-ratelimit-{}-requests", tokens: "x-ratelimit-{}-tokens"}
gemini:
  base_url: https://generativelanguage.googleapis.com/v1beta/openai
  key_envs: [GEMINI_API_KEY, GOOGLE_API_KEY]
  price_list: google
xai:
  base_url: https://api.x.ai/v1
  key_envs: [XAI_API_KEY]
  price_list: x-ai
  uncapped_reasoning_tokens: 32768
openrouter:
  base_url: https://openrouter.ai/api/v1
  key_envs: [OPENROUTER_API_KEY]
  price_list: openrouter
  priced_by_maker: [openai, anthropic, google, x-ai]
  errors_are_free: true
  thinking_format: openrouter
  accepts:
    body: {plugins: [{id: context-compression, enabled: false}]}  # This plugin would cut the middle out of a long prompt.
deepseek:
  base_url: https://api.deepseek.com/v1
  key_envs: [DEEPSEEK_API_KEY]
  price_list: deepseek
  thinking_format: deepseek
  accepts: {json_schema: false, temperature: without_thinking}
together:
  base_url: https://api.together.ai/v1
  key_envs: [TOGETHER_API_KEY]
  price_list: together
fireworks:
  base_url: https://api.fireworks.ai/inference/v1
  key_envs: [FIREWORKS_API_KEY]
  price_list: fireworks
groq:
  base_url: https://api.groq.com/openai/v1
  key_envs: [GROQ_API_KEY]
  price_list: groq
  rate_headers: {tokens: "x-ratelimit-{}-tokens"}  # Its limit on requests is daily, so only tokens are paced.
  accepts: {json_schema: false}
mistral:
  base_url: https://api.mistral.ai/v1
  key_envs: [MISTRAL_API_KEY]
  price_list: mistral
  stream_options: false

# The clouds. `client` names the one in dspy.lm15 that knows the address and the sign-in. `claude` serves Claude.
azure:
  key_envs: [AZURE_OPENAI_API_KEY]
  price_list: azure
  cloud: &azure
    client: azure-chat
    variables: [AZURE_OPENAI_ENDPOINT, AZURE_OPENAI_RESOURCE]
    identity_env: AZURE_CLIENT_SECRET
    sign_in: az login
  surcharges: *openai_tiers
  counts_max_tokens: true
  rate_headers: {tokens: "x-ratelimit-{}-tokens"}  # The period of its limit on requests varies, so only tokens are paced.
  accepts: {limit_field: max_completion_tokens}
  claude:
    key_envs: [ANTHROPIC_FOUNDRY_API_KEY]
    price_list: azure
    dialect: anthropic
    cloud: {<<: *azure, client: azure-anthropic, variables: [ANTHROPIC_FOUNDRY_BASE_URL, ANTHROPIC_FOUNDRY_RESOURCE]}
    surcharges: {us: 1.1}
    rate_headers: *anthropic_rates
bedrock:
  key_envs: [AWS_BEARER_TOKEN_BEDROCK]
  price_list: aws
  cloud: &aws
    client: bedrock-mantle-chat
    variables: [AWS_REGION, AWS_DEFAULT_REGION, AWS_ENDPOINT_URL_BEDROCK_MANTLE]
    identity_env: AWS_ACCESS_KEY_ID
    sign_in: aws sso login
  accepts: {limit_field: max_completion_tokens}
  claude:
    key_envs: [AWS_BEARER_TOKEN_BEDROCK]
    price_list: aws
    dialect: anthropic
    cloud: {<<: *aws, client: bedrock-anthropic}
    accepts: {json_schema: false}
vertex:
  base_url_env: VERTEX_BASE_URL
  key_envs: [GOOGLE_OAUTH_ACCESS_TOKEN]
  price_list: google
  cloud: &google
    client: vertex-anthropic
    variables: [GOOGLE_CLOUD_PROJECT, GOOGLE_CLOUD_LOCATION]
    sign_in: gcloud auth application-default login
    regional_surcharge: 1.1
    chat_path: /endpoints/openapi
    publisher: google
  claude:
    base_url_env: VERTEX_BASE_URL
    key_envs: [GOOGLE_OAUTH_ACCESS_TOKEN]
    price_list: google
    dialect: anthropic
    cloud: {<<: *google, chat_path: "", publisher: ""}

# Models that you run yourself have no price list.
ollama:
  base_url: http://localhost:11434/v1
  base_url_env: OLLAMA_HOST
  max_tokens: 1024
vllm:
  base_url: http://localhost:8000/v1
  key_envs: [VLLM_API_KEY]
  max_tokens: 2048
llamacpp:
  base_url: http://127.0.0.1:9931/v1
  key_envs: [LLAMA_API_KEY]
  accepts: {webp: false}
  max_tokens: 2048
local:
  dialect: local
  max_tokens: 512
