import string
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers
from PIL import Image

from sightcheck.core.errors import InputError
from sightcheck.core.files import read_json
from sightcheck.core.regions import Box, iou
from sightcheck.models.finders.finder import open_finder
from sightcheck.models.sam import Sam
from sightcheck.navigation.perception import DETECTOR, open_detector
from sightcheck.navigation.perception.detecting import ModelDetector, choose
from sightcheck.navigation.senses import Detection

FRAMES = np.random.default_rng(0).integers(0, 256, (4, 48, 64, 3), np.uint8)
LEFT, RIGHT, PART_OF_LEFT = [0.25, 0.5, 0.4, 0.8], [0.8, 0.5, 0.6, 0.4], [0.2, 0.3, 0.1, 0.1]


@pytest.fixture(scope="module")
def dino(tmp_path_factory):
    """Random weights in Grounding DINO's real classes. Its special tokens have BERT's ids."""
    folder = tmp_path_factory.mktemp("dino")
    words = [f"[unused{at}]" for at in range(1030)]
    words[:30] = ["[PAD]", "red", "bed", "sofa", *string.ascii_lowercase]
    words[100:104], words[1012], words[1029] = ["[UNK]", "[CLS]", "[SEP]", "[MASK]"], ".", "?"
    transformers.BertTokenizer(vocab={word: at for at, word in enumerate(words)}).save_pretrained(folder)
    transformers.GroundingDinoImageProcessorPil(
        size={"shortest_edge": 96, "longest_edge": 128}
    ).save_pretrained(folder)
    config = transformers.GroundingDinoConfig(
        backbone_config=transformers.SwinConfig(
            embed_dim=8, depths=[1, 1, 1], num_heads=[1, 1, 1], window_size=2, out_indices=[2, 3]
        ),
        text_config=transformers.BertConfig(
            vocab_size=1030, hidden_size=8, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8
        ),
        d_model=32, encoder_layers=1, decoder_layers=2, encoder_ffn_dim=16, decoder_ffn_dim=16,
        num_feature_levels=2, num_queries=6, max_text_len=32,
    )  # fmt: skip
    torch.manual_seed(0)
    transformers.GroundingDinoForObjectDetection(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def sam(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sam")
    config = transformers.SamConfig(
        vision_config={
            "hidden_size": 16, "output_channels": 32, "num_hidden_layers": 2, "num_attention_heads": 1,
            "image_size": 128, "window_size": 2, "global_attn_indexes": [1], "num_pos_feats": 16,
            "mlp_dim": 16, "initializer_range": 0.5,
        },
        prompt_encoder_config={"hidden_size": 32, "image_size": 128},
        mask_decoder_config={"hidden_size": 32, "mlp_dim": 16, "num_attention_heads": 1},
        initializer_range=0.5,
    )  # fmt: skip
    torch.manual_seed(0)
    transformers.SamModel(config).save_pretrained(folder)
    size = {"size": {"longest_edge": 128}, "pad_size": {"height": 128, "width": 128}}
    transformers.SamImageProcessorPil(**size).save_pretrained(folder)
    return folder


def test_an_object_is_detected_once_and_inside_the_frame():
    scores = np.array([[0.1], [0.5], [0.4], [0.09]])
    first, second = choose(np.array([RIGHT, LEFT, PART_OF_LEFT, [0.9, 0.1, 0.1, 0.1]]), scores, ["bed"], 0.1)
    assert first.box.coordinates == pytest.approx((0.05, 0.1, 0.45, 0.9))
    assert second.box.coordinates == pytest.approx((0.5, 0.3, 1, 0.7))
    assert (first.score, second.score) == pytest.approx((0.9, 0.5))


def test_a_box_takes_its_best_label_and_may_hold_another_object():
    scores = np.array([[0.3, 0.4, 0], [0, 0, 0.2]])
    found = choose(np.array([LEFT, PART_OF_LEFT]), scores, ["bed", "sofa", "pillow"], 0.1)
    assert [one.label for one in found] == ["sofa", "pillow"]


def test_a_far_better_rival_removes_a_box_and_a_synonym_does_not():
    (kept,) = choose(np.array([LEFT, RIGHT]), np.array([[0.2, 0.6], [0.2, 0.25]]), ["couch"], 0.1)
    assert (kept.label, kept.box.x1) == ("couch", 1)


def test_owl_finds_the_toilet_of_a_photo_and_no_bed(shared_data):
    coco = read_json(shared_data / "coco/annotations/instances.json")
    toilet = next(kind["id"] for kind in coco["categories"] if kind["name"] == "toilet")
    mark = max(
        (one for one in coco["annotations"] if one["category_id"] == toilet), key=lambda one: one["area"]
    )
    name = next(image["file_name"] for image in coco["images"] if image["id"] == mark["image_id"])
    photo = Image.open(shared_data / "coco/images" / name).convert("RGB")
    x, y, width, height = np.divide(mark["bbox"], photo.size * 2)
    marked = "toilet <|endoftext|> bed"  # as a token, the mark would end the phrase
    finder = open_finder(DETECTOR)
    found = ModelDetector(finder, None).detect(np.asarray(photo), ["bed", "toilet", "a long phrase " * 20])
    assert "bed" not in [one.label for one in found]
    assert not finder._embedding(marked).allclose(finder._embedding("toilet"), atol=1e-3)
    assert found[0].label == "toilet" and iou(found[0].box, Box(x, y, x + width, y + height)) > 0.5


def test_grounding_dino_scores_a_phrase_by_its_own_tokens(dino):
    picture, processor = Image.fromarray(FRAMES[0]), transformers.AutoProcessor.from_pretrained(dino)
    model = transformers.AutoModelForZeroShotObjectDetection.from_pretrained(dino)
    with torch.no_grad():
        theirs = model(**processor(images=picture, text="red bed. sofa.", return_tensors="pt"))
    chances = theirs.logits[0].sigmoid().numpy()
    boxes, scores = open_finder(str(dino)).score(picture, ["Red. bed?", "...", "sofa"])
    assert boxes == pytest.approx(theirs.pred_boxes[0].numpy(), abs=1e-5)
    assert scores == pytest.approx(np.c_[chances[:, 1:3].max(axis=1), np.zeros(6), chances[:, 4]], rel=1e-3)


def test_sam_at_its_own_size_gives_the_mask_of_its_processor(sam):
    picture, processor = Image.fromarray(FRAMES[0]), transformers.AutoProcessor.from_pretrained(sam)
    inputs = processor(images=picture, input_boxes=[[[16, 12, 48, 24]]], return_tensors="pt")
    with torch.no_grad():
        coarse = transformers.SamModel.from_pretrained(sam)(**inputs, multimask_output=False).pred_masks
    theirs = processor.post_process_masks(coarse, [(96, 128)], [(96, 128)])[0][0, 0].numpy()
    box = Box(0.25, 0.25, 0.75, 0.5)
    assert 0.05 < theirs.mean() < 0.95
    assert (Sam(str(sam)).mask(picture, box) == theirs).mean() > 0.99
    assert Sam(str(sam), side=64).mask(picture, box).shape == (48, 64)


def test_threads_that_share_a_detector_get_what_each_would_alone(dino, sam):
    detector = open_detector(str(dino), str(sam))

    def see(frame):
        found = detector.detect(frame, ["red bed", "sofa"])  # the rivals overflow this model's caption
        return found, detector.outline(frame, Detection("sofa", 1, Box(0.2, 0.2, 0.8, 0.8))).mask

    alone = list(map(see, FRAMES))
    assert len({mask.tobytes() for _, mask in alone}) == len(FRAMES) and any(found for found, _ in alone)
    with ThreadPoolExecutor(4) as pool:
        for (found, mask), (expected, its_mask) in zip(pool.map(see, FRAMES), alone, strict=True):
            assert [one.score for one in found] == pytest.approx([one.score for one in expected], abs=1e-4)
            assert (mask == its_mask).mean() > 0.99


def test_a_model_of_the_wrong_kind_is_refused(dino, sam, tmp_path):
    with pytest.raises(InputError, match="must be OWL-ViT or Grounding DINO"):
        open_detector(str(sam))
    with pytest.raises(InputError, match="Masks need SAM"):
        Sam(str(dino))
    with pytest.raises(InputError, match="not a model that loads"):
        open_detector(str(tmp_path))
