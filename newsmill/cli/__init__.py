"""The command line: the one place that joins the core to udfs, jobs and training."""
