# Short names for models. `models.NAME.id=provider/model` adds one, and docs/models.md lists their settings.
claude:
  id: anthropic/claude-sonnet-5-6
  effort: low
opus:
  id: anthropic/claude-opus-5-6
  effort: low
haiku:
  id: anthropic/claude-haiku-5-5
  effort: low
gpt:
  id: openai/gpt-6.2-sol
  effort: low
luna:
  id: openai/gpt-6-luna
  effort: low
gemini:
  id: gemini/gemini-3.8-flash
  effort: low
grok:
  id: xai/grok-4.7
small:
  id: local/HuggingFaceTB/SmolLM2-360M-Instruct
  max_tokens: 160
tiny:
  id: local/HuggingFaceTB/SmolLM2-135M-Instruct
  max_tokens: 160
