import json
from pathlib import Path

import pytest
import torch
import transformers
from sentence_transformers import SentenceTransformer

from openbench import UsageError
from openbench.api import ClassText
from openbench.data.benchmarks import load_benchmark
from openbench.features.text import class_vectors

NAMES = ["Class a", "Class b"]


def test_a_class_is_its_mean_description_or_else_its_name(photos, text_model):
    Path("d.json").write_text(json.dumps({"classes": {"001.class_A": ["small", "very red"]}}))
    model, benchmark = SentenceTransformer(str(text_model)), load_benchmark(photos)
    small, red, name = model.encode(
        ["small", "very red", "Class b"], convert_to_tensor=True, normalize_embeddings=True
    ).cpu()
    both, digest = class_vectors(benchmark, ClassText(str(text_model), "d.json"), NAMES)
    torch.testing.assert_close(both, torch.stack([(small + red) / (small + red).norm(), name]))
    first, other = class_vectors(benchmark, ClassText(str(text_model), "d.json", prompts=1), NAMES)
    torch.testing.assert_close(first[0], small)
    assert digest != other


def test_clips_text_tower_takes_long_descriptions(photos, tmp_path):
    tower = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    tower["num_hidden_layers"] = 1
    tokens = ["<|startoftext|>", "<|endoftext|>", *"abcls", *(f"{c}</w>" for c in "abcls")]
    text = tower | {"vocab_size": len(tokens), "bos_token_id": 0, "eos_token_id": 1}
    config = transformers.CLIPConfig(text_config=text, vision_config=tower, projection_dim=6)
    transformers.CLIPModel(config).save_pretrained("clip/0_CLIPModel")
    vocabulary = {token: i for i, token in enumerate(tokens)}
    tokenizer = transformers.CLIPTokenizer(vocab=vocabulary, merges=[], model_max_length=77)
    processor = transformers.CLIPProcessor(transformers.CLIPImageProcessor(), tokenizer)
    processor.save_pretrained("clip/0_CLIPModel")
    # The layout of sentence-transformers/clip-ViT-B-32.
    module = {"idx": 0, "name": "0", "path": "0_CLIPModel"}
    module["type"] = "sentence_transformers.models.CLIPModel"
    Path("clip/modules.json").write_text(json.dumps([module]))
    Path("d.json").write_text(json.dumps({"classes": {"Class a": ["a b " * 100]}}))
    vectors, _ = class_vectors(load_benchmark(photos), ClassText("clip", "d.json"), NAMES)
    assert vectors.shape == (2, 6)
    assert not torch.allclose(vectors[0], vectors[1])


def test_a_missing_model_or_a_bad_file_is_refused(photos, text_model):
    Path("list.json").write_text("[]")
    for text, message in [
        (ClassText("no-such-model"), "text encoder no-such-model"),
        (ClassText(str(text_model), "gone.json"), "Cannot read descriptions"),
        (ClassText(str(text_model), "list.json"), "must look like"),
    ]:
        with pytest.raises(UsageError, match=message):
            class_vectors(load_benchmark(photos), text, NAMES)


def test_describe_writes_a_file_that_a_run_reads(photos, letters, text_model, cli, quick, flags):
    torch.manual_seed(0)
    config = transformers.GPT2Config(vocab_size=len(letters), n_embd=8, n_layer=1, n_head=1)
    transformers.GPT2LMHeadModel(config).save_pretrained("chat")
    letters.save_pretrained("chat")
    describe = ["describe", photos, "--model", "chat", "--tokens", 5, "--prompt", "A {}"]
    assert "no chat template" in cli.refusal(*describe)

    Path("chat/chat_template.jinja").write_text("{{ messages[0].content }}")
    cli(*describe, "--prompt", "Why {}?")
    written = json.loads(Path("photos-descriptions.json").read_text())
    assert written["source"] == "Model-written by chat."
    assert [len(answers) for answers in written["classes"].values()] == [2] * 4
    assert "--force" in cli.refusal(*describe)

    run = ["run", "sync", photos, "--encoder", "pixels", "--json"]
    run += flags(quick | {"text_loss": True, "text_encoder": text_model})
    (described,) = cli.json(*run, "-o", "descriptions=photos-descriptions.json")
    assert described["digests"]["text"] != cli.json(*run)[0]["digests"]["text"]
