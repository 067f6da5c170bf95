import pytest
import transformers

from sightcheck.core.regions import Box
from sightcheck.core.samples import Question, Sample
from sightcheck.core.sections.policy import PolicyParams
from sightcheck.evaluation.benchmarks.answerers import open_trained
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.verifier.chat.frames import frame_of
from sightcheck.verifier.export.folder import export_verifier
from sightcheck.verifier.saving import save_verifier


def test_an_export_is_asked_as_its_verifier_was_trained(tiny_policy, tiny_model, pictures, tmp_path):
    pictures[0].save(path := tmp_path / "picture.png")
    sample = Sample("a", (path,), "The square is red.", False, (Box(0.1, 0.2, 0.6, 0.7),), "a")
    params = PolicyParams(kind="tokens", picture_size=128, tokens={"max_new_tokens": 8, "lora_rank": 4})
    policy = tiny_policy()
    save_verifier(tmp_path / "verifier", policy, tiny_model(), params, [sample], [sample])
    export_verifier(tmp_path / "verifier", tmp_path / "export")
    [own] = policy.answer([Question((path,), sample.claim)])
    [exported] = open_trained(Options(model=str(tmp_path / "export")), None).policy.answer([sample.question])
    # Loosely, since an export loads in bfloat16 where that is fast.
    assert exported.log_odds == pytest.approx(own.log_odds, abs=0.3)


def test_a_local_qwen25_is_read_in_the_pixels_that_its_processor_makes(tiny_model, pictures, tmp_path):
    transformers.AutoConfig.from_pretrained(tiny_model("qwen2.5").name).save_pretrained(tmp_path)
    (tmp_path / "model.safetensors").touch()
    settings = '{"image_processor_type": "Qwen2VLImageProcessor", "min_pixels": 3136, "max_pixels": 10000}'
    (tmp_path / "preprocessor_config.json").write_text(settings)
    frame = frame_of(str(tmp_path), None, None)
    processor = transformers.Qwen2VLImageProcessorPil.from_pretrained(tmp_path)
    _, rows, columns = processor(frame.shown(pictures[0]))["image_grid_thw"][0].tolist()
    assert (14 * columns, 14 * rows) == (140, 56)
    assert frame.read("[0, 0, 70, 56]", pictures[0].size) == ([Box(0, 0, 0.5, 1)], False)
