"""The loss mask, and a few real steps on SmolLM2-135M-Instruct. The chats are fiction."""

import json
import stat

import pytest

from latewood import InputError
from latewood.cli import main
from latewood.tuning.lora.chats import Chat, Turn

_SKIP = "the lora extra is not installed: pip install 'latewood[lora]'"
peft = pytest.importorskip("peft", reason=_SKIP)
torch = pytest.importorskip("torch", reason=_SKIP)
transformers = pytest.importorskip("transformers", reason=_SKIP)

from latewood.tuning.lora.examples import Encoder  # noqa: E402
from latewood.tuning.lora.model import Trainer, load_tokenizer  # noqa: E402

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
END = "<|im_end|>"


@pytest.fixture(scope="module")
def tokenizer():
    return load_tokenizer(MODEL)[0]


@pytest.fixture(scope="module")
def tiny(tokenizer, tmp_path_factory):
    """SmolLM2's tokenizer on random weights, for what does not need a real model."""
    folder = tmp_path_factory.mktemp("tiny")
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    transformers.LlamaForCausalLM(transformers.LlamaConfig(vocab_size=len(tokenizer), **sizes)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture
def tune(tmp_path, capsys):
    with (tmp_path / "chats.jsonl").open("w") as file:
        for number in range(12):
            turns = {"system": "Hi.", "user": f"Is it {number}?", "assistant": "Aye, captain."}
            messages = [{"role": role, "content": content} for role, content in turns.items()]
            print(json.dumps({"user": f"u{number % 6}", "messages": messages}), file=file)

    def tune(folder, model, *options):
        fixed = ["--steps", "4", "--batch-size", "1", "--learning-rate", "1e-3", "--save-every", "2", "--device", "cpu"]
        paths = [str(tmp_path / "chats.jsonl"), str(tmp_path / folder)]
        status = main(["tune", "lora", *paths, "--model", model, "--json", *fixed, *options])
        out, err = capsys.readouterr()
        return status, json.loads(out) if out else None, err

    return tune


def interrupted(tune, monkeypatch, *arguments):
    """Ctrl-C just after the first checkpoint."""
    save = Trainer.save_checkpoint

    def save_and_stop(*given):
        save(*given)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "save_checkpoint", save_and_stop)
        return tune(*arguments)


def chat(*texts, context=()):
    """A system prompt, then the user and the assistant in turn."""
    turns = [Turn("assistant", t, t not in context) if n % 2 else Turn("user", t) for n, t in enumerate(texts)]
    return Chat("line 1", (Turn("system", "Be kind."), *turns))


def learnt(tokenizer, examples):
    return [[tokenizer.decode([e.tokens[place] for place in reply]) for reply in e.replies] for e in examples]


def test_only_the_replies_and_their_ends_are_learnt(tokenizer):
    said = chat("Hi", "Hello.", f"Hello.{END}", "Not this.", "你呢？", "很好。", "Bye", context=["Not this."])
    examples = Encoder(tokenizer, 2048).examples(said)
    assert learnt(tokenizer, examples) == [[f"Hello.{END}", f"很好。{END}"]]
    assert examples[0].tokens.count(tokenizer.eos_token_id) == 7


def test_the_loss_is_the_librarys_own_with_the_prompt_masked(tokenizer, tiny):
    (example,) = Encoder(tokenizer, 2048).examples(chat("Hi", "Hello.", "Bye", "So long."))
    labels = [token if place in example.targets else -100 for place, token in enumerate(example.tokens)]
    model = transformers.AutoModelForCausalLM.from_pretrained(tiny)
    expected = model(torch.tensor([list(example.tokens)]), labels=torch.tensor([labels])).loss.item()
    loss = Trainer(tiny, "cpu", 4, 0, low_memory=False).loss(example)
    assert loss / len(example.targets) == pytest.approx(expected, rel=1e-5)


def test_an_over_long_chat_loses_old_turns_then_the_end_of_its_reply(tokenizer):
    encoder, long = Encoder(tokenizer, 60), "word " * 25
    examples = encoder.examples(chat(long, "One.", long, "Two.", "Go on.", 4 * long, 4 * long, "Four."))
    assert [reply[:4] for (reply,) in learnt(tokenizer, examples)] == ["One.", "Two.", "word"]
    assert encoder.over_long == {"earlier_turns": 1, "end": 1, "left_out": 1}
    assert all(len(e.tokens) <= 60 and "Be kind." in tokenizer.decode(list(e.tokens)) for e in examples)


def test_templates_that_rewrite_or_refuse_turns(tokenizer, monkeypatch):
    def examples(turn):
        template = f"{{% for m in messages %}}{turn}{END}{{% endfor %}}{{{{ '>' if add_generation_prompt }}}}"
        monkeypatch.setattr(tokenizer, "chat_template", template)
        return Encoder(tokenizer, 2048).examples(chat("Hi " * 20, "One", "Bye", "Two"))

    last_thinks = "{{ '>' if m.role == 'assistant' }}{{ 'hm ' if m.role == 'assistant' and loop.last }}{{ m.content }}"
    assert learnt(tokenizer, examples(last_thinks)) == [[f"hm One{END}"], [f"hm Two{END}"]]
    with pytest.raises(InputError, match=r"line 1: .* refuses it: No system role"):
        examples("{{ raise_exception('No system role') }}")
    with pytest.raises(InputError, match="cannot be told apart"):
        examples("{{ m.content if m.role != 'system' or add_generation_prompt }}")


def test_a_model_that_will_not_do_is_refused_before_its_weights_are_read(tune, tiny, tmp_path):
    base = transformers.AutoTokenizer.from_pretrained(tiny)
    base.chat_template = None
    base.save_pretrained(tmp_path / "base")
    (tmp_path / "empty").mkdir()
    assert "has no chat template" in tune("tuned", str(tmp_path / "base"))[2]
    assert "Cannot load" in tune("tuned", str(tmp_path / "empty"))[2]
    assert "Too few chats fit in 8 tokens" in tune("tuned", tiny, "--max-length", "8")[2]
    assert not (tmp_path / "tuned").exists()


def test_a_resumed_run_ends_where_an_unbroken_one_does(tune, tiny, tmp_path, monkeypatch):
    tune("unbroken", tiny)
    interrupted(tune, monkeypatch, "broken", tiny)
    assert "differs in --rank" in tune("broken", tiny, "--rank", "8")[2]
    assert tune("broken", tiny, "--low-memory")[1]["resumed_at"] == 2
    one, other = (tmp_path / name / "adapter" / "adapter_model.safetensors" for name in ("unbroken", "broken"))
    assert one.read_bytes() == other.read_bytes()
    _, finished, said = tune("broken", tiny, "--merge")
    assert finished["merged"] and "Saved step" not in said
    (tmp_path / "broken" / "checkpoint.pt").write_text("cut")
    assert "damaged" in tune("broken", tiny)[2]


def test_smollm2_learns_resumes_and_merges(tune, tokenizer, tmp_path, monkeypatch):
    status, _, said = interrupted(tune, monkeypatch, "tuned", MODEL)
    assert status == 130 and "Erasing a message cannot" in said and "same command" in said
    status, report, _ = tune("tuned", MODEL, "--merge")
    assert (status, report["resumed_at"], report["examples"], len(report["held_out_users"])) == (0, 2, 10, 1)
    assert report["after"]["overall"] < report["before"]["overall"] / 2
    assert peft.PeftConfig.from_pretrained(report["adapter"]).r == 16
    assert stat.S_IMODE((tmp_path / "tuned" / "merged").stat().st_mode) == 0o700

    merged = transformers.AutoModelForCausalLM.from_pretrained(report["merged"])
    asked = [{"role": "system", "content": "Hi."}, {"role": "user", "content": "Is it 99?"}]
    prompt = transformers.AutoTokenizer.from_pretrained(report["merged"]).apply_chat_template(
        asked, add_generation_prompt=True, return_tensors="pt"
    )
    assert "Aye" in tokenizer.decode(merged.generate(**prompt, max_new_tokens=4, do_sample=False)[0])
