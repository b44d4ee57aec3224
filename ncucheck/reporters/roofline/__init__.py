"""The output of `roofline`. Vega-Lite draws the charts, which needs the `plot` extra."""
