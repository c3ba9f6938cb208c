"""The baselines that read tweets word by word."""

from collections import Counter
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from analytics.dataset import Dataset, Task
from analytics.evaluation import splits
from analytics.models import Setup
from analytics.models.device import explaining_full_gpu
from analytics.models.twibot import features
from analytics.text.terms import terms_of

TWEETS, TERMS, VOCABULARY = 20, 32, 5000
EPOCHS, PATIENCE, BATCH = 12, 2, 128


class _Network(nn.Module):
    def __init__(self, layers: int, bidirectional: bool, width: int, numbers: int, classes: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(VOCABULARY + 2, 64, padding_idx=0)
        nn.init.normal_(self.embed.weight[1:], std=0.1)
        self.lstm = nn.LSTM(64, width, layers, batch_first=True, bidirectional=bidirectional)
        read = width * (1 + bidirectional)
        dense = [nn.Linear(read + numbers, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU()] if numbers else []
        self.head = nn.Sequential(*dense, nn.Linear(64 if numbers else read, classes))

    def forward(self, terms: Tensor, numbers: Tensor) -> Tensor:
        present = (terms > 0)[:, :, None]
        states = self.lstm(functional.dropout(self.embed(terms), 0.3, self.training))[0]
        return self.head(torch.cat([(states * present).sum(1) / present.sum(1).clamp(min=1), numbers], 1))


class Wei:
    """Wei and Nguyen, 2019: word embeddings and a three-layer bidirectional LSTM, on tweets alone.

    Our version learns its embeddings instead of using GloVe, is 64 wide, and averages its states. It trains on single
    tweets with their author's label. An account's score is the mean over its latest 20 tweets.
    """

    SHAPE = (3, True, 64)  # layers, bidirectional, width
    PROFILE: tuple[str, ...] = ()

    def __init__(self, setup: Setup) -> None:
        self._seed, self._device = setup.seed, torch.device(setup.device)

    def _tweets(self, data: Dataset, rows: np.ndarray) -> tuple[np.ndarray, list[list[str]]]:
        """Each tweet's row, and its terms. An account without tweets gets an empty one."""
        found = {row: posts["text"][-TWEETS:].tolist() for row, posts in features.timelines(data, rows)}
        texts = [(row, text) for row in rows for text in found.get(row, [""])]
        terms = [[term for chunk in text.split() for term in terms_of(chunk)][:TERMS] for _, text in texts]
        return np.array([row for row, _ in texts]), terms

    def _tensors(self, data: Dataset, owners: np.ndarray, terms: list[list[str]]) -> tuple[Tensor, Tensor]:
        numbers = [[self._vocabulary.get(term, 1) for term in each] + [0] * (TERMS - len(each)) for each in terms]
        profiles = features.standardised(features.of_profiles(data)[list(self.PROFILE)])
        return torch.tensor(numbers, device=self._device), torch.from_numpy(profiles[owners]).to(self._device)

    @torch.no_grad()
    def _log_probabilities(self, tensors: tuple[Tensor, Tensor]) -> Tensor:
        parts = zip(*(each.split(1024) for each in tensors), strict=True)
        return torch.cat([self._network.eval()(*part) for part in parts]).log_softmax(1)

    @explaining_full_gpu()
    def fit(self, data: Dataset, task: Task, train: np.ndarray, val: np.ndarray) -> None:
        train, val = (train, val) if len(val) else splits.deal(task, train, [80, 20], self._seed)
        (owners, terms), validation = self._tweets(data, train), self._tweets(data, val)
        common = Counter(term for each in terms for term in each).most_common(VOCABULARY)
        self._vocabulary = {term: number for number, (term, _) in enumerate(common, 2)}
        (words, numbers), held_out = self._tensors(data, owners, terms), self._tensors(data, *validation)
        y = torch.from_numpy(task.y).to(self._device)
        torch.manual_seed(self._seed)
        self._network = _Network(*self.SHAPE, len(self.PROFILE), len(task.classes)).to(self._device)
        optimiser, best = torch.optim.Adam(self._network.parameters(), 3e-3), {}
        losses: list[float] = []
        while len(losses) < EPOCHS and len(losses) - np.argmin(losses or [0]) <= PATIENCE:
            for batch in torch.randperm(len(owners)).split(BATCH):
                optimiser.zero_grad()
                logits = self._network.train()(words[batch], numbers[batch])
                functional.cross_entropy(logits, y[owners[batch.numpy()]]).backward()
                optimiser.step()
            losses.append(functional.nll_loss(self._log_probabilities(held_out), y[validation[0]]).item())
            if losses[-1] == min(losses):
                best = deepcopy(self._network.state_dict())
        self._network.load_state_dict(best)

    @explaining_full_gpu()
    def predict(self, data: Dataset) -> np.ndarray:
        found = []
        for rows in np.array_split(np.arange(len(data)), -(-len(data) // 20_000)):
            owners, terms = self._tweets(data, rows)
            shares = self._log_probabilities(self._tensors(data, owners, terms)).exp().cpu().numpy()
            sums = np.add.reduceat(shares, np.searchsorted(owners, rows))
            found.append(sums / np.bincount(owners - rows[0])[:, None])
        return np.vstack(found)


class Kudugunta(Wei):
    """Kudugunta and Ferrara, 2018, as TwiBot-20 has it: an LSTM on a tweet, joined with metadata in two dense layers.

    The metadata are the paper's ten account features, where its contextual LSTM uses the tweet's own counts. Our
    version has no GloVe, auxiliary loss or oversampling, and scores an account as `Wei` does.
    """

    SHAPE = (1, False, 32)
    PROFILE = tuple(features.KUDUGUNTA)
