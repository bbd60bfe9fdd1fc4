"""python -m benchmarks.recommend quality WORKSPACE [MARKET]... | speed | scale"""

import click

from benchmarks.recommend.quality import quality
from benchmarks.recommend.speed import scale, speed

click.Group(commands=[quality, speed, scale])()
