"""Studies: tables of model variants, each trained over several seeds."""
