"""Finding Apache Kafka and Redis, or fetching them into the ignored `.local` folder."""

import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

LOCAL = Path(__file__).resolve().parents[2] / ".local"
KAFKA_VERSION = "4.4.0"
POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>local</groupId><artifactId>broker</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId>
      <version>{KAFKA_VERSION}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version>
    </dependency>
  </dependencies>
</project>
"""


class Missing(Exception):
    """A program is not on this machine, and could not be fetched."""


def kafka_jars() -> Path:
    if not shutil.which("java"):
        raise Missing("Apache Kafka needs Java 17 or later, and `java` is not on PATH")
    jars = LOCAL / f"kafka-{KAFKA_VERSION}"
    if jars.is_dir():
        return jars
    if not shutil.which("mvn"):
        raise Missing("Maven fetches Apache Kafka, and `mvn` is not on PATH")
    LOCAL.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=LOCAL) as folder:
        Path(folder, "pom.xml").write_text(POM)
        goal = ["dependency:copy-dependencies", "-DoutputDirectory=jars", "-DincludeScope=runtime"]
        _fetch(f"Apache Kafka {KAFKA_VERSION}", ["mvn", "-q", "-B", *goal], Path(folder))
        with suppress(OSError):  # another test process may have fetched them meanwhile
            Path(folder, "jars").rename(jars)
    return jars


def redis_server() -> str:
    home = LOCAL / "redis"
    if found := shutil.which("redis-server") or shutil.which("redis-server", path=home / "bin"):
        return found
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if conda is None:
        raise Missing("install redis-server, or micromamba or conda so that it can be fetched")
    LOCAL.mkdir(exist_ok=True)
    create = [conda, "create", "-y", "-p", str(home), "--override-channels", "-c", "conda-forge"]
    _fetch("Redis", [*create, "redis-server"], LOCAL)
    return str(home / "bin" / "redis-server")


def _fetch(name: str, command: list[str], folder: Path) -> None:
    print(f"Fetching {name} into {LOCAL}", file=sys.stderr)
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise Missing(f"{name} could not be fetched: {(done.stdout + done.stderr)[-600:]}")
