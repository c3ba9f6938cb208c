"""Features, the export, models, and the findings: clusters, coordination, audits and the report."""

import warnings

# torch-geometric 2.8 triggers this on import, and users can do nothing about it.
warnings.filterwarnings("ignore", message=r"`torch\.jit\.script` is deprecated")
