"""An inspection's answers, as a page to read or print."""

from sightcheck.inspection.page.report import write_report
from sightcheck.inspection.page.wording import standing, standing_in_brief

__all__ = ["standing", "standing_in_brief", "write_report"]
