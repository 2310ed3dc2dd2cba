"""The only user of the Neo4j driver: schema, reads and writes."""
