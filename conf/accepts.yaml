# What each model accepts. Every rule that fits applies, in order, and `models.ALIAS.accepts` comes last.
# A pattern is tried on the model's name, and on what follows each `/` or `.` in it, in lower case and with `-` for `.`.
# A new version of a family gets the family's first rule. docs/models.md explains the fields.
rules:
  - models: [claude-*]
    accepts: {efforts: [minimal, low, medium, high, xhigh, max], thinks: true, temperature: never}  # `minimal` is sent as `low`.
  - models: [claude-opus-5, claude-sonnet-5, "claude-opus-5[@:]*", "claude-sonnet-5[@:]*", claude-haiku-5*]
    accepts: {efforts: ["off", minimal, low, medium, high, xhigh, max]}
  - models: ["claude-*-4-[78]*"]
    accepts: {efforts: ["off", minimal, low, medium, high, xhigh, max], thinks: false}
  - models: [claude-*-4-6*]
    accepts: {efforts: ["off", minimal, low, medium, high, max], thinks: false, temperature: without_thinking}
  - models: [claude-3*, claude-*-4, "claude-*-4-[0-5]*", "claude-*-4@*"]
    accepts: {efforts: [], thinks: false, temperature: always}

  # Chat Completions refuses `max`, which only the Responses API has.
  - models: &reasoning_gpt ["gpt-[5-9]*", "gpt-[1-2][0-9]*", "o[1-9]", "o[1-9]-*"]
    accepts: {efforts: [low, medium, high, xhigh], thinks: true, temperature: never}
  - models: [gpt-5, gpt-5-20*, gpt-5-mini*, gpt-5-nano*]
    accepts: {efforts: [minimal, low, medium, high]}
  - models: ["gpt-5-[1-6]", "gpt-5-[1-6]-*", gpt-6-sol*, gpt-6-luna*, gpt-6-1-terra*]
    accepts: {efforts: ["off", low, medium, high, xhigh]}
  - models: ["gpt-5-[124]", "gpt-5-[124]-*"]
    accepts: {thinks: false}
  - models: [gpt-5*-pro*]
    accepts: {efforts: [medium, high, xhigh], thinks: true}
  - models: ["gpt-[34]*"]
    accepts: {efforts: []}
  - models: *reasoning_gpt
    providers: [openai]
    accepts: {limit_field: max_completion_tokens, body: {store: false}}
  - models: [gpt-4o-mini*]
    accepts: {extra_tokens_an_image: 48000}
  - models: [gpt-3-5*, gpt-4, gpt-4-0613, gpt-oss*, "o[13]-mini*", grok-3*, grok-code*]
    accepts: {images: false}
  - models: [gpt-oss*]
    accepts: {thinks: true}
  - models: [gpt-oss*]
    providers: [groq, together, fireworks, bedrock]
    accepts: {efforts: [low, medium, high]}
  - models: [gpt-oss*]
    providers: [groq]
    accepts: {json_schema: true}
  - models: [gpt-oss*]
    providers: [bedrock]
    accepts: {json_schema: false}  # It accepts a schema but ignores it.

  - models: ["gemini-[3-9]*"]
    accepts: {efforts: [low, medium, high], thinks: true, temperature: never}  # It ignores the temperature.
  - models: [gemini-4-neon*, gemini-4-hydrogen*]
    accepts: {efforts: [low, medium, high, xhigh]}
  - models: [gemini-2-5*, gemini-3-flash*, gemini-3-pro*, "gemini-3-[1-6]-*"]
    accepts: {efforts: null, thinks: true, temperature: always}
  - models: [gemini-3-5-flash-lite*, gemini-3-6-*]
    accepts: {temperature: never}

  - models: ["grok-[4-9]*", deepseek-r*, "deepseek-v[4-9]*", deepseek-flash*, magistral*, qwq*, "qwen[3-9]*", smollm3*]
    accepts: {thinks: true}
  - models: ["*non-reasoning*", qwen3*instruct*, qwen3-coder*]
    accepts: {thinks: false}
  - models: [mistral-*]
    providers: [mistral]
    accepts: {efforts: ["off", high]}

  - providers: [openrouter]
    accepts: {efforts: null}  # The server picks the nearest effort that the model has.
  - providers: [local]
    accepts: {efforts: [], thinks: false, temperature: always}
