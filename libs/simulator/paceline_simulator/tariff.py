"""How the simulator counts tokens and what it charges. The prices are invented."""

CHARS_PER_TOKEN = 4
PROMPT_USD_PER_TOKEN = 1e-6
COMPLETION_USD_PER_TOKEN = 5e-6


def tokens_in(chars: int) -> int:
    return -(-chars // CHARS_PER_TOKEN)


def cost_usd(prompt_tokens: int, completion_tokens: int) -> float:
    cost = prompt_tokens * PROMPT_USD_PER_TOKEN + completion_tokens * COMPLETION_USD_PER_TOKEN
    return round(cost, 9)
