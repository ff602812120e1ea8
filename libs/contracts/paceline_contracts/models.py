"""The models that write plans."""

PLAN_MODEL = "google/gemini-3-pro-preview"
PLAN_FALLBACK_MODEL = "openai/gpt-5.4-nano"
BUILTIN_COACH = "builtin/rules"
