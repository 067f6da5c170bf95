from pydantic import Field

from sightcheck.core.sections.section import Section

NAME = r"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"


class KubernetesParams(Section):
    namespace: str = Field("sightcheck", pattern=NAME, description="Of the verifier service and the RayJobs")
