"""Turns the benchmark suite's JSON into tables and a chart."""
