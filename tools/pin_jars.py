"""Rewrites the pinned list of Neo4j and OpenGDS jars. Needs Maven.

python tools/pin_jars.py NEO4J_VERSION GDS_VERSION
"""

import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path

GDS = "proc", "proc-sysinfo", "opengds-extension", "open-model-catalog", "open-write-services"
DEPENDENCY = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
PROJECT = """<project><modelVersion>4.0.0</modelVersion><groupId>upline</groupId><artifactId>jars</artifactId>
<version>1</version><dependencies>{}</dependencies></project>"""


def resolve(neo4j, gds):
    # Neo4j comes first, so that its versions win.
    roots = [("org.neo4j", "neo4j", neo4j), *(("org.neo4j.gds", name, gds) for name in GDS)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(PROJECT.format("".join(DEPENDENCY.format(*r) for r in roots)))
        options = "-DincludeScope=runtime", "-DoutputAbsoluteArtifactFilename=true", "-DoutputFile=found"
        subprocess.run(["mvn", "-q", "-B", "dependency:list", *options], cwd=folder, check=True)
        lines = Path(folder, "found").read_text().splitlines()
    return [line.split()[0].split(":") for line in lines if ":jar:" in line]


def pinned(group, artifact, *rest):
    jar = Path(rest[-1])
    address = "/".join([*group.split("."), artifact, rest[-3], jar.name])
    return f"{address} {jar.stat().st_size} {hashlib.sha256(jar.read_bytes()).hexdigest()}\n"


if __name__ == "__main__":
    jars = sorted(pinned(*found) for found in resolve(*sys.argv[1:]))
    (Path(__file__).parents[1] / "src/upline/servers/jars.txt").write_text("".join(jars))
