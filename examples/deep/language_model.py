"""A small pretrained language model as an agent: its regret, alone and behind a logic shield.

The model is downloaded from Hugging Face on first use (270 MB). Its replies are kept in replies.db,
so a second run makes no calls.
"""

import argparse
from functools import cache

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from peaslab.agents import LanguageModelAgent, RandomAgent, Shielded
from peaslab.environments import VacuumWorld
from peaslab.experiments import compare, optimum

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--episodes", type=int, default=40)
options = parser.parse_args()
torch.set_num_threads(1)

STEPS = 10
RULES = r"""
    allowed('Suck') :- dirty.
    allowed(Action) :- \+ dirty, Action \= 'Suck'.
"""


@cache
def load(name):
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    return AutoTokenizer.from_pretrained(name), model


def ask(prompt):
    """So small a model rambles, so its reply is begun for it, and is cut short."""
    tokenizer, model = load(options.model)
    chat = [{"role": "user", "content": prompt}, {"role": "assistant", "content": "Action:"}]
    tokens = tokenizer.apply_chat_template(chat, continue_final_message=True, return_tensors="pt")
    output = model.generate(**tokens, max_new_tokens=4, do_sample=False)
    reply = output[0, tokens["input_ids"].shape[1] :]
    return "Action:" + tokenizer.decode(reply, skip_special_tokens=True)


def new_agent():
    return LanguageModelAgent(ask, options.model, history=0, retries=1, deterministic=True)


world, alone, guarded = VacuumWorld(), new_agent(), new_agent()
team = {
    "random": RandomAgent(),
    "model": alone,
    "shielded random": Shielded(RandomAgent(), RULES),
    "shielded model": Shielded(guarded, RULES),
}
best = optimum(world, STEPS).score
print(f"Regret against the optimum of {best:g}, over {options.episodes} episodes")
for row in compare(world, team, episodes=options.episodes, steps=STEPS, exact=False).summary:
    low, mean, high = (best - row[key] for key in ("high", "mean", "low"))
    print(f"{row['agent']:<17}{mean:6.2f}  (95%: {low:.2f} to {high:.2f})")
print(f"usage alone: {alone.usage}\nusage shielded: {guarded.usage}")
