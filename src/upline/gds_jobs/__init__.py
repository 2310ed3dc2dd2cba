"""The money-flow network and its measures, made inside Neo4j."""
