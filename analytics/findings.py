"""The registry of findings.

Refresh, the report, the commands, the dashboard, the hints for an empty query and the library all loop over it.
A report shows the findings in this order.
"""

from analytics.changes.record import Changes
from analytics.clusters.record import Clusters
from analytics.coordination.record import Rings
from analytics.drivers.record import Drivers
from analytics.explore.coverage.record import Coverage
from analytics.finding import Finding
from analytics.sides.record import Sides
from analytics.signs.record import Signs
from analytics.stories.record import Stories
from analytics.topics.record import Topics
from analytics.training.record import Predictions

FINDINGS: list[type[Finding]] = [
    Coverage,
    Topics,
    Changes,
    Stories,
    Sides,
    Clusters,
    Drivers,
    Signs,
    Rings,
    Predictions,
]
