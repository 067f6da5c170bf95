"""Turn annotated photos into true and false claims, split by photo."""

from sightcheck.cli.pipeline.links import link_sources
from sightcheck.core import paths
from sightcheck.core.params import Params
from sightcheck.core.progress import say
from sightcheck.data.build import build_samples

params = Params.load()
summary = build_samples(params.build, paths.SAMPLES, params.seed, paths.CORRECTIONS)
link_sources(params.build.sources, summary.photo_folders)
say(str(summary))
