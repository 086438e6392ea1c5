"""Writes `transformer.mlir` and `convnet.mlir`. Needs PyTorch and torch-mlir.

The weights are arguments, which keeps the files small. They follow the input, in the order of
`parameters()`. A model that is exported as it is has them as constants, and runs faster.
"""

from pathlib import Path

import torch
from torch import nn
from torch.nn import functional
from torch_mlir import fx


class TransformerLayer(nn.Module):
    def __init__(self, width, head_count):
        super().__init__()
        self.head_count = head_count
        self.attention_norm = nn.LayerNorm(width)
        self.attention_in = nn.Linear(width, 3 * width)
        self.attention_out = nn.Linear(width, width)
        self.dense_norm = nn.LayerNorm(width)
        self.dense_in = nn.Linear(width, 4 * width)
        self.dense_out = nn.Linear(4 * width, width)

    def forward(self, x):
        parts = self.attention_in(self.attention_norm(x)).chunk(3, 1)
        q, k, v = (part.reshape(len(x), self.head_count, -1).transpose(0, 1) for part in parts)
        weights = torch.softmax(q @ k.transpose(1, 2) * q.shape[2] ** -0.5, -1)
        x = x + self.attention_out((weights @ v).transpose(0, 1).reshape(x.shape))
        return x + self.dense_out(functional.gelu(self.dense_in(self.dense_norm(x))))


class Transformer(nn.Module):
    """Classifies a sequence of 48 tokens."""

    def __init__(self, width=128):
        super().__init__()
        self.positions = nn.Parameter(torch.zeros(48, width))
        self.embedding = nn.Embedding(1000, width)
        self.layers = nn.Sequential(TransformerLayer(width, 4), TransformerLayer(width, 4))
        self.head = nn.Linear(width, 10)

    def forward(self, tokens):
        return self.head(self.layers(self.embedding(tokens) + self.positions).mean(0, keepdim=True))


class ConvNet(nn.Module):
    """Classifies an image, with a residual block and a depthwise separable convolution."""

    def __init__(self):
        super().__init__()
        self.stem = nn.Conv2d(3, 32, 3, padding=1)
        self.first = nn.Conv2d(32, 32, 3, padding=1)
        self.second = nn.Conv2d(32, 32, 3, padding=1)
        self.depthwise = nn.Conv2d(32, 32, 3, stride=2, padding=1, groups=32)
        self.pointwise = nn.Conv2d(32, 96, 1)
        self.head = nn.Linear(96, 10)

    def forward(self, image):
        x = functional.max_pool2d(self.stem(image).relu(), 2)
        x = (x + self.second(self.first(x).relu())).relu()
        x = self.pointwise(self.depthwise(x).relu()).relu()
        return self.head(x.mean((2, 3))).softmax(-1)


class WeightsAsArguments(nn.Module):
    def __init__(self, model):
        super().__init__()
        names = [name for name, _ in model.named_parameters()]
        self.call_model = lambda x, weights: torch.func.functional_call(
            model, dict(zip(names, weights, strict=True)), x
        )

    def forward(self, x, *weights):
        return self.call_model(x, weights)


def export_model(model, example, name):
    weights = [weight.detach() for weight in model.parameters()]
    module = fx.export_and_import(
        WeightsAsArguments(model), example, *weights, output_type="linalg-on-tensors"
    )
    Path(__file__).with_name(f"{name}.mlir").write_text(str(module))


if __name__ == "__main__":
    export_model(Transformer(), torch.zeros(48, dtype=torch.int64), "transformer")
    export_model(ConvNet(), torch.zeros(1, 3, 64, 64), "convnet")
