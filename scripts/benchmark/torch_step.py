"""An ordinary PyTorch script for `cutune capture`: a small network's training step."""

import torch

torch.manual_seed(0)
layers = [torch.nn.Linear(512, 1024), torch.nn.GELU(), torch.nn.Linear(1024, 512)]
network = torch.nn.Sequential(*layers).cuda()
optimizer = torch.optim.SGD(network.parameters(), lr=0.1, foreach=False)
inputs = torch.randn(4096, 512).cuda()
outputs = torch.sigmoid(network(inputs)) * inputs + inputs.t().contiguous().t().half()
loss = outputs.square().mean()
loss.backward()
optimizer.step()
print(loss.item(), sum(weight.sum().item() for weight in network.parameters()))
