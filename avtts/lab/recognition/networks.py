"""The lip-reading CNN, the bimodal VAE and the three classifiers, in PyTorch."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from avtts.lab.recognition.mosaic import CEPSTRA, SOUND_FRAMES, TILES

SOUND_INPUTS, PICTURE_INPUTS = SOUND_FRAMES * CEPSTRA, 128
SOUND_UNITS, PICTURE_UNITS, SHARED_UNITS, LATENTS = 192, 128, 192, 48
DIVERGENCE_WEIGHT = 0.003
"""Of the latents' divergence from the prior, against the mean squared errors of the streams."""
PRETRAINING_EPOCHS, FINE_TUNING_EPOCHS, CLASSIFIER_EPOCHS = 2, 12, 6
BATCH = 64
FEWEST_STEPS = 40
LSTM_STEPS = 4


def minimise(
    loss: Callable[[Tensor], Tensor], modules: Iterable[nn.Module], examples: int, epochs: int
) -> None:
    """Train by Adam on shuffled batches. `loss` is given the numbers of a batch's examples."""
    trained = nn.ModuleList(modules).train()
    batches = -(-examples // BATCH)
    epochs = max(epochs, -(-FEWEST_STEPS // batches))
    optimiser = torch.optim.AdamW(trained.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=epochs * batches)
    for _ in range(epochs):
        for batch in torch.randperm(examples).tensor_split(batches):
            optimiser.zero_grad()
            loss(batch).backward()
            optimiser.step()
            schedule.step()
    trained.eval()


class LipReader(nn.Module):
    """Three strided convolutions bring each tile of a mosaic to one vector."""

    def __init__(self, words: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for inputs, outputs, side in ((1, 12, 4), (12, 32, 3), (32, 32, 2)):
            layers += [nn.Conv2d(inputs, outputs, side, side), nn.BatchNorm2d(outputs), nn.ReLU()]
        self.features = nn.Sequential(
            *layers,
            nn.Flatten(),
            nn.Dropout(0.4),
            nn.Linear(32 * TILES**2, PICTURE_INPUTS),
            nn.BatchNorm1d(PICTURE_INPUTS),
            nn.Tanh(),
        )
        self.words = nn.Sequential(nn.Dropout(0.3), nn.Linear(PICTURE_INPUTS, words))
        self.to(memory_format=torch.channels_last)


class Standardiser(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.mean, self.deviation = (nn.Parameter(torch.ones(size), False) for _ in range(2))

    def fit(self, rows: Tensor) -> None:
        self.mean.data, self.deviation.data = rows.mean(0), rows.std(0) + 1e-3

    def forward(self, rows: Tensor) -> Tensor:
        return (rows - self.mean) / self.deviation


class _SideBySide(nn.Module):
    """A layer for each stream, on the two parts of a row."""

    def __init__(self, inputs: Sequence[int], outputs: Sequence[int]) -> None:
        super().__init__()
        self.inputs = list(inputs)
        self.layers = nn.ModuleList(map(nn.Linear, inputs, outputs))

    def forward(self, rows: Tensor) -> Tensor:
        parts = zip(self.layers, rows.split(self.inputs, dim=1), strict=True)
        return torch.cat([layer(part) for layer, part in parts], dim=1)


class BimodalVae(nn.Module):
    """Five hidden layers, of which the middle three are shared by the streams."""

    def __init__(self) -> None:
        super().__init__()
        inputs, units = (SOUND_INPUTS, PICTURE_INPUTS), (SOUND_UNITS, PICTURE_UNITS)
        self.encoders = nn.ModuleList(
            [
                nn.Sequential(_SideBySide(inputs, units), nn.ReLU()),
                nn.Sequential(nn.Linear(sum(units), SHARED_UNITS), nn.ReLU()),
                nn.Linear(SHARED_UNITS, LATENTS),
            ]
        )
        self.log_variances = nn.Linear(SHARED_UNITS, LATENTS)
        self.decoders = nn.ModuleList(
            [
                _SideBySide(units, inputs),
                nn.Sequential(nn.Linear(SHARED_UNITS, sum(units)), nn.LeakyReLU()),
                nn.Sequential(nn.Linear(LATENTS, SHARED_UNITS), nn.LeakyReLU()),
            ]
        )

    def forward(self, rows: Tensor, weights: Tensor) -> Tensor:
        """The latents' means, for rows of both streams and the sound's weight in each."""
        return nn.Sequential(*self.encoders)(weighted(rows, weights))

    def fit(self, rows: Tensor) -> None:
        """Pretrain each layer as an autoencoder of the one below, then tune them all."""
        below = rows
        for encoder, decoder in zip(self.encoders, self.decoders, strict=True):
            _pretrain(encoder, decoder, below)
            below = encoder(below).detach()
        lower, upper = nn.Sequential(*self.encoders[:-1]), nn.Sequential(*reversed(self.decoders))

        def loss(batch: Tensor) -> Tensor:
            """Both streams must come back, however faintly either went in."""
            shared = lower(weighted(rows[batch], random_weights(len(batch))))
            means, log_variances = self.encoders[-1](shared), self.log_variances(shared)
            drawn = means + torch.randn_like(means) * (log_variances / 2).exp()
            errors = (upper(drawn) - rows[batch]).square().split(SOUND_INPUTS, dim=1)
            divergence = (means.square() + log_variances.exp() - log_variances - 1).sum(1) / 2
            return errors[0].mean() + errors[1].mean() + DIVERGENCE_WEIGHT * divergence.mean()

        minimise(loss, [self], len(rows), FINE_TUNING_EPOCHS)


def _pretrain(encoder: nn.Module, decoder: nn.Module, rows: Tensor) -> None:
    def loss(batch: Tensor) -> Tensor:
        return functional.mse_loss(decoder(encoder(rows[batch])), rows[batch])

    minimise(loss, [encoder, decoder], len(rows), PRETRAINING_EPOCHS)


def weighted(rows: Tensor, weights: Tensor) -> Tensor:
    """At a weight of 0.5 both streams are whole. At 0 the sound is zeros, and at 1 the picture."""
    sound, picture = rows.split(SOUND_INPUTS, dim=1)
    gains = (2 * torch.stack([weights, 1 - weights])).clamp(max=1)[..., None]
    return torch.cat([sound * gains[0], picture * gains[1]], dim=1)


def random_weights(count: int) -> Tensor:
    """A fifth have no sound, and a fifth no picture."""
    return ((torch.rand(count) - 0.2) / 0.6).clamp(0, 1)


class _Network(nn.Module):
    def fit(self, latents: Tensor, labels: Tensor) -> None:
        def loss(batch: Tensor) -> Tensor:
            scores = self(latents[batch])
            return functional.cross_entropy(scores, labels[batch], label_smoothing=0.1)

        minimise(loss, [self], len(latents), CLASSIFIER_EPOCHS)


class Dnn(_Network):
    def __init__(self, words: int) -> None:
        super().__init__()
        hidden = [nn.Linear(LATENTS, 96), nn.ReLU(), nn.Dropout(0.2), nn.Linear(96, 96), nn.ReLU()]
        self.layers = nn.Sequential(*hidden, nn.Linear(96, words))

    def forward(self, latents: Tensor) -> Tensor:
        return self.layers(latents)


class Lstm(_Network):
    """Reads the latent vector a part at a time."""

    def __init__(self, words: int) -> None:
        super().__init__()
        self.memory = nn.LSTM(LATENTS // LSTM_STEPS, 64, batch_first=True)
        self.words = nn.Linear(64, words)

    def forward(self, latents: Tensor) -> Tensor:
        return self.words(self.memory(latents.unflatten(1, (LSTM_STEPS, -1)))[0][:, -1])


class Svm(nn.Module):
    """Each word against the rest, with a Gaussian kernel. scikit-learn fits it."""

    MOST_EXAMPLES = 3000
    MARGIN_SCORE = 4.0
    """Brings its scores to about the scale of the networks'."""

    def __init__(self, words: int, examples: int) -> None:
        super().__init__()
        count = min(examples, self.MOST_EXAMPLES)
        self.examples, self.coefficients, self.intercepts, self.gamma = (
            nn.Parameter(torch.zeros(shape), False)
            for shape in ((count, LATENTS), (count, words), (words,), ())
        )

    def fit(self, latents: Tensor, labels: Tensor) -> None:
        from sklearn.svm import SVC

        # Every word takes its turn, so that a rare one is not lost.
        turns = functional.one_hot(labels).cumsum(0).gather(1, labels[:, None])[:, 0]
        chosen = turns.argsort(stable=True)[: len(self.examples)]
        self.examples.data = latents[chosen]
        self.gamma.data = 0.5 / (self.examples.var(0).sum() + 1e-6)
        kernel = self._kernel(self.examples).double().numpy()
        for word in range(len(self.intercepts)):
            machine = SVC(kernel="precomputed").fit(kernel, (labels[chosen] == word).numpy())
            support = machine.support_.astype(np.int64)
            self.coefficients[support, word] = torch.tensor(machine.dual_coef_[0]).float()
            self.intercepts[word] = machine.intercept_[0]

    def forward(self, latents: Tensor) -> Tensor:
        return self.MARGIN_SCORE * (self._kernel(latents) @ self.coefficients + self.intercepts)

    def _kernel(self, latents: Tensor) -> Tensor:
        return (-self.gamma * torch.cdist(latents, self.examples).square()).exp()
