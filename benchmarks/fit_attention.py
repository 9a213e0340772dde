"""Fits `attention_map` to OSIE's fixations, in about three minutes on one core and 5 GB.

    pip install torch
    python -m benchmarks.fit_attention DATA [--validate]

With --validate it fits to images 1001-1320, scores 1321-1400, and writes nothing. It never reads 1401-1500.
"""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import click
import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from attentiond.arrays import Array, Image
from attentiond.prediction.attention import WEIGHTS_FILE, others_of, pixels_of
from attentiond.prediction.cues import Cues, cues_of
from attentiond.prediction.manipulation import GAINS_FILE, Gains
from attentiond.prediction.readout import SMOOTHING, UPSCALE, Readout, place_features
from benchmarks.fixations import FITTING, VALIDATION, cells_of, inside, nss, photographs

CREDIT = "Fitted to OSIE, images 1001-1400: Xu, Jiang, Wang, Kankanhalli and Zhao, Journal of Vision 2014; MIT licence"
FORMAT = 1
WIDTH, EPOCHS, BATCH, LEARNING_RATE, DECAY, DROPOUT = 32, 5, 8, 4e-3, 0.05, 0.1
NSS_WEIGHT = 0.5
"""Beside the log likelihood, which keeps the map a density."""
ZOOMS = (0.6, 0.95)


class Twin(nn.Module):
    """`Readout`, with inputs that are standardised on the way in."""

    def __init__(self, inputs: list[torch.Tensor]) -> None:
        super().__init__()
        samples = [each[::8].float() for each in inputs]
        self.scales = [(each.mean((0, 1, 2)), each.std((0, 1, 2)) + 1e-3) for each in samples]
        self.pixels_in, self.pixels_out = nn.Conv2d(inputs[0].shape[3], 24, 1), nn.Conv2d(24, WIDTH, 1)
        self.others = nn.ModuleList(nn.Conv2d(each.shape[3], WIDTH, 1) for each in inputs[1:])
        self.place, self.near, self.whole = (nn.Conv2d(size, WIDTH, 1) for size in (3, WIDTH, 2 * WIDTH))
        self.middle, self.far, self.last = (nn.Conv2d(WIDTH, size, 3, padding=1) for size in (WIDTH, WIDTH, 16))
        self.out = nn.Conv2d(16, UPSCALE**2, 3, padding=1)
        self.share = len(inputs) ** -0.5

    def forward(self, inputs: list[torch.Tensor]) -> torch.Tensor:
        pixels, *others = (
            ((each.float() - mean) / spread).permute(0, 3, 1, 2)
            for each, (mean, spread) in zip(inputs, self.scales, strict=True)
        )
        near = self.pixels_out(self.pixels_in(pixels).relu())
        near = near + self.place(torch.from_numpy(place_features(*near.shape[2:])).permute(2, 0, 1))
        for layer, other in zip(self.others, others, strict=True):
            near = near + _resized(layer(functional.dropout2d(other, DROPOUT, self.training)) * self.share, near)
        near = near.relu()
        middle = self.middle(functional.avg_pool2d(near, 2)).relu()
        far = self.far(functional.avg_pool2d(middle, 2)).relu()
        far = far + self.whole(torch.cat((middle.mean((2, 3), True), middle.amax((2, 3), True)), 1))
        near = (self.near(near) + _resized(middle + _resized(far, middle), near)).relu()
        cells = functional.pixel_shuffle(self.out(self.last(near).relu()), UPSCALE)
        kernel = torch.from_numpy(np.outer(SMOOTHING, SMOOTHING))[None, None]
        return functional.conv2d(functional.pad(cells, (2, 2, 2, 2), "replicate"), kernel)[:, 0]

    def exported(self, name: str) -> dict[str, Array]:
        """With the standardising folded into the first layers."""
        state = {key: value.clone() for key, value in self.state_dict().items()}
        firsts = [("pixels_in", 1.0), *((f"others.{index}", self.share) for index in range(len(self.others)))]
        for (layer, share), (mean, spread) in zip(firsts, self.scales, strict=True):
            weight = state[f"{layer}.weight"] = share * state[f"{layer}.weight"] / spread[:, None, None]
            state[f"{layer}.bias"] = share * state[f"{layer}.bias"] - weight[..., 0, 0] @ mean
        return {
            f"{name}.{key}": (value.permute(2, 3, 1, 0) if value.ndim == 4 else value).contiguous().half().numpy()
            for key, value in state.items()
        }


def _resized(maps: torch.Tensor, like: torch.Tensor) -> torch.Tensor:
    return maps if maps.shape[2:] == like.shape[2:] else functional.interpolate(maps, like.shape[2:], mode="bilinear")


def _loss(logs: torch.Tensor, looks: torch.Tensor) -> torch.Tensor:
    logs, looks = logs.flatten(1).log_softmax(1), looks.flatten(1)
    density = logs.exp()
    scores = (density - density.mean(1, True)) / density.std(1, keepdim=True)
    return -((logs + NSS_WEIGHT * scores) * looks).sum(1).mean()


def fit_readout(name: str, examples: list[list[Array]], looks: torch.Tensor) -> dict[str, Array]:
    inputs = [torch.from_numpy(np.stack(each, dtype=np.float16)) for each in zip(*examples, strict=True)]
    twin, batches = Twin(inputs).to(memory_format=torch.channels_last), len(looks) // BATCH
    optimiser = torch.optim.AdamW(twin.parameters(), weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, EPOCHS * batches, pct_start=0.15)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(looks)).split(BATCH)[:batches]:
            optimiser.zero_grad()
            _loss(twin([each[batch] for each in inputs]), looks[batch]).backward()
            optimiser.step()
            schedule.step()
    weights = twin.exported(name)
    pixels, *others = (each[0].float().numpy() for each in inputs)
    expected = twin.eval()([each[:1] for each in inputs])[0].detach().numpy()
    np.testing.assert_allclose(Readout(weights, name)(pixels, others), expected, atol=0.05)
    return weights


def fit_gains(log_saliency: Array, people: Array, looks: torch.Tensor) -> Gains:
    """By likelihood alone, so that they are true odds."""
    logs, maps = torch.from_numpy(log_saliency), torch.from_numpy(people).float()
    log_gains = torch.zeros(3, requires_grad=True)
    optimiser = torch.optim.LBFGS([log_gains], line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        total = functional.cross_entropy((logs + (maps @ log_gains.exp()).log1p()).flatten(1), looks.flatten(1))
        total.backward()
        return total

    optimiser.step(loss)
    return Gains(*(round(gain, 2) for gain in log_gains.exp().tolist()))


def _variants(image: Image, points: Array, rng: np.random.Generator) -> Iterator[tuple[Image, Array]]:
    """The photograph and its mirror image, each whole and cropped."""
    for picture, looks in ((image, points), (cv2.flip(image, 1), points * (-1, 1) + (1, 0))):
        yield picture, inside(looks)
        zoom = rng.uniform(*ZOOMS)
        corner = rng.uniform(0, 1 - zoom, 2)
        (left, top), (right, bottom) = (np.array((corner, corner + zoom)) * picture.shape[1::-1]).astype(int)
        if len(kept := inside((looks - corner) / zoom)):
            yield picture[top:bottom, left:right], kept


def _example(image: Image, points: Array) -> tuple[Cues, Array]:
    cues = cues_of(image)
    looks = np.zeros(cues.people.shape[:2], np.float32)
    np.add.at(looks, cells_of(points, looks.shape), 1 / len(points))
    halved = Cues(cues.channels.astype("f2"), cues.people.astype("f2"), [each.astype("f2") for each in cues.layers])
    return halved, cv2.sepFilter2D(looks, -1, SMOOTHING, SMOOTHING)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--validate", is_flag=True)
def main(data: Path, validate: bool) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    cv2.setNumThreads(1)
    rng = np.random.default_rng(0)
    fitting = chain(photographs(data, FITTING), () if validate else photographs(data, VALIDATION))
    cues, counts = zip(*(_example(*each) for photo in fitting for each in _variants(*photo, rng)), strict=True)
    looks = torch.from_numpy(np.stack(counts))

    weights = fit_readout("saliency", [[pixels_of(each)] for each in cues], looks)
    bottom_up = Readout(weights, "saliency")
    log_saliency = np.stack([bottom_up(pixels_of(each)) for each in cues])
    gains = fit_gains(log_saliency, np.stack([each.people for each in cues]), looks)
    click.echo(gains)
    examples = [[pixels_of(each), *others_of(each, logs)] for each, logs in zip(cues, log_saliency, strict=True)]
    weights |= fit_readout("attention", examples, looks)
    if not validate:
        np.savez_compressed(WEIGHTS_FILE, format=FORMAT, credit=CREDIT, **weights)
        GAINS_FILE.write_text(json.dumps({"format": FORMAT, "credit": CREDIT, "gains": gains._asdict()}) + "\n")
        return
    whole, scores = Readout(weights, "attention"), []
    for image, points in photographs(data, VALIDATION):
        each = cues_of(image)
        logs = whole(pixels_of(each), others_of(each, bottom_up(pixels_of(each))))
        scores.append(nss(np.exp(logs - logs.max()), points))
    click.echo(f"NSS on the validation images: {np.mean(scores):.3f}")


if __name__ == "__main__":
    main()
