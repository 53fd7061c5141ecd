"""Makes one self-contained HTML page of a run."""
