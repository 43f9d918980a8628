"""Class descriptions from a Hugging Face chat model."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import pipeline

from openbench.errors import UsageError
from openbench.progress import track

BATCH = 16


def describe_classes(
    names: Sequence[str], prompts: Sequence[str], model: str, device: torch.device, tokens: int
) -> dict[str, list[str]]:
    """One answer to each prompt for each class. Decoding is greedy, so it repeats exactly."""
    chat = _load(model, device)
    questions = [_question(prompt, name) for name in names for prompt in prompts]
    answers: list[str] = []
    for start in track(range(0, len(questions), BATCH), "Describing"):
        turns = [[{"role": "user", "content": text}] for text in questions[start : start + BATCH]]
        replies = chat(turns, batch_size=BATCH, max_new_tokens=tokens, do_sample=False)
        answers += [
            _whole_sentences(reply[0]["generated_text"][-1]["content"]) for reply in replies
        ]
    count = len(prompts)
    return {name: answers[i * count : (i + 1) * count] for i, name in enumerate(names)}


def _load(model: str, device: torch.device) -> Any:
    dtype = torch.float32 if device.type == "cpu" else "auto"
    try:
        chat = pipeline("text-generation", model, device=device, dtype=dtype)
    except Exception as error:  # each loader and each HTTP client has its own
        raise UsageError.from_loader(
            model, error, "Give a chat model's full name (OWNER/MODEL) or its folder."
        ) from error
    if not chat.tokenizer.chat_template:
        raise UsageError(f"{model} has no chat template. Choose an instruction-tuned model.")
    chat.tokenizer.padding_side = "left"
    chat.tokenizer.pad_token = chat.tokenizer.pad_token or chat.tokenizer.eos_token
    return chat


def _question(prompt: str, name: str) -> str:
    """Small models would repeat the prompts' "a(n)" in their answers."""
    article = "an" if name.lower().startswith(tuple("aeiou")) else "a"
    return prompt.replace("a(n) {}", f"{article} {{}}").replace("{}", name)


def _whole_sentences(answer: str) -> str:
    """Drop the sentence that the token limit cut short."""
    text = " ".join(answer.split())
    return text[: text.rfind(".") + 1] or text
