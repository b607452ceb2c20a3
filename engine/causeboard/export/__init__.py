"""Results as figures, graph files, reports and saved analyses."""
