"""Each module measures one part of the report, in its `measure` function."""
