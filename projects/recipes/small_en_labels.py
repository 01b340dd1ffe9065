"""Make the small English model with labels. The shipped English labeller teaches it."""

from pathlib import Path

from projects.recipes.common.small_english import READS, trained
from projects.shipping import Origin, ship
from projects.steps import run_script


def main(data: Path, store: Path, output: Path) -> None:
    origin = Origin.of(__file__, output, data, READS, ["labels/en-roberta-base.safetensors"])
    ship(trained(data, store, labels=True), output, origin)


if __name__ == "__main__":
    run_script(main)
