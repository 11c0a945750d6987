"""Reading stored runs for the viewer. Nothing here writes to a run or takes its lock."""
