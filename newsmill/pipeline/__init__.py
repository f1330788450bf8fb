"""The Python API, and what each stage does on the driver before and after its Spark job."""
