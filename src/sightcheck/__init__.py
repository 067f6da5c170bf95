"""Train a visual verifier from annotated photos, and put it to work."""

from typing import TYPE_CHECKING

from sightcheck.core.errors import InputError
from sightcheck.core.privacy import keep_loopback_off_proxies, switch_off_telemetry

if TYPE_CHECKING:
    from sightcheck.inspection.inspector import Inspector, inspect
    from sightcheck.navigation.run import navigate
    from sightcheck.refine.loop import refine as refine_picture
    from sightcheck.verifier.verifier import Verdict, Verifier

switch_off_telemetry()
keep_loopback_off_proxies()

__all__ = ["InputError", "Inspector", "Verdict", "Verifier", "inspect", "navigate", "refine_picture"]


def __getattr__(name: str) -> object:
    # Importing torch takes seconds, which `sightcheck --help` should not pay.
    if name in ("Verdict", "Verifier"):
        from sightcheck.verifier import verifier

        return getattr(verifier, name)
    if name in ("Inspector", "inspect"):
        from sightcheck.inspection import inspector

        return getattr(inspector, name)
    if name == "navigate":
        from sightcheck.navigation.run import navigate

        return navigate
    if name == "refine_picture":  # `sightcheck.refine` is the subpackage
        from sightcheck.refine.loop import refine

        return refine
    raise AttributeError(f"module 'sightcheck' has no attribute {name!r}")
