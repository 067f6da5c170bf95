"""The README and the job pages are followed block by block. A block that is skipped has its reason here."""

import json
import shutil
from pathlib import Path

import pytest

from sightcheck.core import paths
from sightcheck.navigation.houses.house import House
from sightcheck.navigation.houses.parts import Furniture, Room
from tests.docs.pages import PAGES, blocks_of

WALKS = ["your-data", "training", "evaluation", "release", "kubernetes", "refine", "inspection", "navigation"]
# The pages whose blocks are only parsed, by test_references.py.
NOT_RUN = {
    "docs/commands.md": "time: each example trains or builds",
    "docs/params.md": "a cluster",
    "docs/performance.md": "time, or a GPU",
    "docs/install.md": "the network",
    "docs/data/": "a running service, or the time of a build",
    "docs/training/": "a GPU, Ray, vLLM, or the minutes that a measured figure takes",
    "docs/evaluation/": "published data sets, or a served model",
    "docs/release/": "a running service, vLLM, TRL or Prefect",
    "docs/kubernetes/": "a cluster",
    "docs/refine/": "a hosted service, pretrained diffusion weights, or time",
    "docs/inspection/": "BridgeEQA, a served model, or time",
    "docs/navigation/": "Habitat, a robot, NavDP, or time",
}


def test_every_page_with_commands_is_followed_or_has_a_reason():
    others = {page for page in PAGES if blocks_of(page) and not page.startswith(tuple(NOT_RUN))}
    assert others == {"README.md", *(f"docs/{name}.md" for name in WALKS)}


@pytest.fixture(scope="module")
def trained(reading):
    """The workspace that training.md leaves, where the pages that need a verifier start."""
    with reading("docs/training.md") as reader:
        assert "Trained" in reader.run("sightcheck init scenes")
        assert "Ran train, evaluate, report." in reader.run("--set train.reward.mode=joint")
        assert "joint" in reader.run("dvc params diff")
        reader.skip("mlflow server", "it serves until stopped, on a fixed port")
        return Path.cwd()


def test_training(trained):
    assert (trained / paths.REPORT).is_file() and (trained / "dvc_plots/index.html").is_file()


def test_the_readme(reading, trained):
    with reading("README.md", trained) as reader:
        root = Path.cwd()
        reader.skip("make run", "time: it is training.md's first block at full size, and these tests")
        assert '"confidence"' in reader.run("sightcheck init ../cells")
        assert Path("marked.png").is_file()
        with pytest.MonkeyPatch.context() as back:
            back.chdir(root)
            reader.run("sightcheck refine")
    pages = ("refined/index.html", "inspection-reports/*/index.html", "walk/index.html")
    assert all(list(root.glob(page)) for page in pages)


def test_your_data(reading):
    with reading("docs/your-data.md") as reader:
        reader.run("sightcheck data build")
        assert Path("samples/summary.json").is_file() and Path("samples-checked/index.html").is_file()
        assert "Trained" in reader.run("sightcheck init cells")
        printed = json.loads(reader.run("sightcheck verify"))
        assert reader.run("Verifier.load")["verdict"].ok == printed["ok"]


def test_evaluation(reading, trained, chat_server):
    model = chat_server(lambda request: '{"answer": true}')
    with reading("docs/evaluation.md", trained) as reader:
        reader.servers["http://127.0.0.1:8000"] = model.url.removesuffix("/v1")
        reader.run("--out runs/ours")
        assert Path("runs/ours/samples.html").is_file()
        reader.run("sightcheck compare")
        assert len(model.requests) == 18
        assert "0.500" in reader.run("sightcheck score")  # half of the claims are true


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_release(reading, trained, home):
    with reading("docs/release.md", trained) as reader:
        shutil.copy(home / "photos/smear.jpg", "photo.jpg")
        assert "is refused" in reader.run("sightcheck promote")  # two steps of training
        reader.run("sightcheck serve")
        assert set(json.loads(reader.run("curl"))) >= {"ok", "confidence", "boxes", "model_version"}
        reader.skip("sightcheck flow retrain", "time: tests/flows/test_story.py runs both commands")


def test_kubernetes(reading):
    with reading("docs/kubernetes.md") as reader:
        reader.skip("docker build", "Docker and a cluster")
        reader.skip("kubectl apply", "it waits for a pod; tests/release has an API server check the overlay")
        reader.skip("kubectl exec", "a running pod")


def test_refine(reading, trained, home, images_server):
    painter = images_server()
    with reading("docs/refine.md", trained) as reader:
        shutil.copy(home / "photos/smear.jpg", "street.jpg")
        reader.servers["https://api.openai.com"] = painter.url.removesuffix("/v1")
        assert "Page: refined/index.html" in reader.run("--out refined")
        assert "Picture: refined-street/result.png" in reader.run("--image street.jpg")
        assert reader.run("refine_picture")["result"].error is None


def test_inspection(reading, trained, home, surveyor):
    with reading("docs/inspection.md", trained) as reader:
        shutil.copytree(home / "photos/bridge", "site-photos")
        reader.servers["http://127.0.0.1:8000"] = surveyor.url.removesuffix("/v1")
        assert "engineer's assessment" in reader.run("sightcheck inspect site-photos")
        reader.run("sightcheck data inspections")
        shutil.copy(next(Path("bridges").glob("*/*.pdf")), "report.pdf")
        Path("questions.csv").write_text("question\nIs the deck cracked?\n")
        assert "Is the deck cracked?" in reader.run("report.pdf")
        assert reader.run("sightcheck.Inspector")["result"].status == "answered"


def test_navigation(reading):
    with reading("docs/navigation.md") as reader:
        room = Room("living room", 0, 0, 3, 3)
        House(rooms=(room,), furniture=(Furniture("sofa", 1.5, 0.6),)).write(Path("flat.glb"))
        reader.run("--goal bed")
        reader.run("--scene flat.glb")
        assert Path("walk/index.html").is_file() and Path("sofa/index.html").is_file()
        assert reader.run("sightcheck.navigate")["navigation"].walk.poses
