"""Counts the tokens of a JSON list of texts on standard input, with the tokenizer named."""

import json
import sys

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

try:
    tokenizer = Tokenizer.from_file(hf_hub_download(sys.argv[1], "tokenizer.json"))
except (OSError, ValueError) as error:
    sys.exit(str(error))
texts = json.load(sys.stdin)
print(json.dumps([len(tokenizer.encode(text, add_special_tokens=False)) for text in texts]))
