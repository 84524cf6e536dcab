"""The verbs, a module for each family. `root` lists them."""
