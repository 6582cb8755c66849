"""Training loops for PyTorch's profiler, most with one planted cause: python train.py MODE [TRACE]"""
import sys

import numpy as np
import torch
import torchvision
from torch import nn

mode = sys.argv[1]
torch.manual_seed(0)
torch.backends.cudnn.benchmark = True


class Photos(torch.utils.data.Dataset):
    def __len__(self):
        return 1 << 20

    def __getitem__(self, index):
        pixels = np.random.rand(3, 224, 224).astype(np.float32)
        return (pixels - pixels.mean()) / pixels.std()


def edit_distance(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a):
        diagonal, row[0] = row[0], i + 1
        for j, y in enumerate(b):
            cost = diagonal if x == y else diagonal + 1
            diagonal = row[j + 1]
            cost = cost if cost <= diagonal else diagonal + 1
            row[j + 1] = cost if cost <= row[j] else row[j] + 1
    return row[-1]


def check_gradients(model):
    for parameter in model.parameters():
        if parameter.grad.isnan().any():
            raise ValueError("a gradient is not a number")


def route(tokens, experts):
    choice = tokens[:, :len(experts)].argmax(1)
    result = torch.empty_like(tokens)
    for index, expert in enumerate(experts):
        chosen = choice == index
        result[chosen] = tokens[chosen] @ expert
    return result


def unroll(inputs, weight):
    state = torch.zeros_like(inputs[0])
    for x in inputs:
        state = torch.tanh(state @ weight + x) * torch.sigmoid(x)
    return state


def upload(array):
    return torch.from_numpy(array).to("cuda")


def through_numpy(features):
    array = features.cpu().numpy()
    array[0, 0] = 0
    return torch.from_numpy(array).cuda()


def trainer(model, mixed=True):
    optimizer = torch.optim.SGD(model.cuda().parameters(), lr=1e-4, momentum=0.9)

    def train_step(batch):
        with torch.autocast("cuda", torch.bfloat16, enabled=mixed):
            output = model(batch)
        loss = output.float().square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        return loss, output

    return train_step


def encoder():
    return nn.TransformerEncoder(nn.TransformerEncoderLayer(1024, 16, 4096, batch_first=True), 4)


def make_step():
    if mode == "loader":
        batches = iter(torch.utils.data.DataLoader(Photos(), batch_size=64, pin_memory=True))
        train = trainer(torchvision.models.resnet18())
        return lambda: train(next(batches).cuda(non_blocking=True))
    if mode in ("healthy-resnet", "gradient-check"):
        model = torchvision.models.resnet50().to(memory_format=torch.channels_last)
        train = trainer(model)
        images = torch.randn(256 if mode == "healthy-resnet" else 96, 3, 224, 224, device="cuda")
        images = images.to(memory_format=torch.channels_last)
        if mode == "gradient-check":
            return lambda: (train(images), check_gradients(model))
        return lambda: train(images)[0].item()
    if mode == "routing":
        tokens, experts = torch.randn(65536, 1024, device="cuda").half(), torch.randn(32, 1024, 1024).cuda().half()
        return lambda: route(tokens, experts)
    if mode in ("unrolled", "healthy-graph"):
        inputs, weight = torch.randn(100, 8, 64, device="cuda"), torch.randn(64, 64, device="cuda")
        if mode == "unrolled":
            return lambda: unroll(inputs, weight)
        graph = torch.cuda.CUDAGraph()
        unroll(inputs, weight)
        with torch.cuda.graph(graph):
            unroll(inputs, weight)
        return graph.replay

    train = trainer(encoder(), mixed=mode != "float32")
    batch = torch.randn(64, 512, 1024, device="cuda")
    array, target = batch.cpu().numpy(), list(range(400))

    def step():
        inputs = upload(array) if mode == "pageable" else batch
        inputs = through_numpy(inputs) if mode == "round-trip" else inputs
        _, output = train(inputs)
        if mode == "metric":
            edit_distance(output[0].argmax(1).tolist(), target)
        if mode == "empty-cache":
            torch.cuda.empty_cache()

    return step


run_step = make_step()
for _ in range(3):
    run_step()
if len(sys.argv) == 2:  # for nsys
    for _ in range(20):
        run_step()
    torch.cuda.synchronize()
    sys.exit()
schedule = None if mode == "healthy-unscheduled" else torch.profiler.schedule(wait=0, warmup=1, active=4, repeat=1)
with torch.profiler.profile(schedule=schedule, with_stack=True) as profiler:
    for _ in range(5):
        run_step()
        profiler.step()
profiler.export_chrome_trace(sys.argv[2])
