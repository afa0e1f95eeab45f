"""Training the adapters and heads."""

import time
from collections import defaultdict
from functools import cache

import lessons
import numpy as np
import torch
from network import Network
from scipy import sparse
from torch.nn import functional

PASSES, WINDOW, STEP_PIECES = 3, 48, 1024
GLOSSES_A_PASS = 8000
TAUGHT = 0.12  # the share of windows whose mean is held near the frozen model's sentence embedding
ACRONYMS = 0.04
SHARPNESS = 20


class Dictionary:
    """What the network reads of each synset."""

    def __init__(self, embeddings):
        synsets = lessons.synsets()
        self.centre = embeddings.astype(np.float32).mean(axis=0)
        glosses = functional.normalize(torch.tensor(embeddings - self.centre)).numpy()
        places = {synset: row for row, synset in enumerate(synsets)}
        related = []
        for groups in zip(*map(lessons.neighbours, synsets), strict=True):
            pairs = np.array([(row, places[other]) for row, group in enumerate(groups) for other in group])
            links = sparse.csr_array((np.ones(len(pairs), np.float32), pairs.T), (len(synsets),) * 2)
            related.append(functional.normalize(torch.tensor(links @ glosses)))
        self.glosses, self.related = (16 * torch.tensor(glosses)).bfloat16(), (8 * torch.cat(related, 1)).bfloat16()
        self.pos = torch.tensor(["nvar".index(lessons.pos_of(synset)) for synset in synsets])
        self.fields = torch.tensor(np.unique([synset.lexname() for synset in synsets], return_inverse=True)[1])

    def vectors(self, network, rows, known=1.0):
        return network.senses(self.glosses[rows], self.related[rows], self.pos[rows], self.fields[rows], known)


def windows(sentences, tokenizer):
    """Each sentence in even parts of at most WINDOW pieces, as (ids, [(token, start, end)], origin)."""
    pieces = cache(lambda form: tokenizer.encode(form, add_special_tokens=False).ids[:12])
    opening, closing = tokenizer.encode("").ids
    for tokens, origin in sentences:
        ends = np.cumsum([len(pieces(token.form)) for token in tokens])
        parts = defaultdict(list)
        for token, end in zip(tokens, ends, strict=True):
            parts[(end - 1) * -(-ends[-1] // (WINDOW - 2)) // max(ends[-1], 1)].append(token)
        for part in parts.values():
            ids, targets = [opening], []
            for token in part:
                if pieces(token.form) and (token.kind or token.keys):
                    targets.append((token, len(ids), len(ids) + len(pieces(token.form))))
                ids += pieces(token.form)
            if any(token.keys for token, *_ in targets):
                yield (*ids[: WINDOW + 1], closing), [t for t in targets if t[2] <= WINDOW + 1], origin


def batches(found, rng):
    """Windows of one length go together, so that nothing is padded."""
    by_length = defaultdict(list)
    for place in rng.permutation(len(found)):
        by_length[len(found[place][0])].append(found[place])
    steps = [
        group[start::count]
        for length, group in by_length.items()
        for count in [-(-len(group) * length // STEP_PIECES)]
        for start in range(count)
    ]
    return [steps[place] for place in rng.permutation(len(steps))]


def read(network, batch):
    """The batch's targets as (token, origin), what the heads read of them, and each window's mean."""
    ids = torch.tensor([window[0] for window in batch])
    targets = [(owner, *target) for owner, window in enumerate(batch) for target in window[1]]
    pooling = np.zeros((len(targets), *ids.shape), np.float32)
    for row, (owner, _, start, end) in enumerate(targets):
        pooling[row, owner, start:end] = 1 / (end - start)
    owners = torch.tensor([target[0] for target in targets])
    states, topics = network(ids, torch.tensor(pooling).flatten(1).bfloat16(), owners)
    return [(token, batch[owner][2]) for owner, token, *_ in targets], states, topics


def choices(targets, counts):
    """The synsets in question, and for each target which are its readings, their log counts, and which are right."""
    rows = lessons.rows()
    offered = [lessons.readings(token.form, token.keys[0].partition("%")[0]) for token, _ in targets]
    columns = {row: at for at, row in enumerate(dict.fromkeys(rows[key] for keys in offered for key in keys))}
    bias, wrong = np.full((2, len(targets), len(columns)), -1e4, np.float32)
    for at, ((token, origin), keys) in enumerate(zip(targets, offered, strict=True)):
        # A use does not count itself, and the dictionary's examples are not drawn by frequency.
        seen = [counts[key] - (key in token.keys and not lessons.held_out(origin)) for key in keys]
        bias[at, [columns[rows[key]] for key in keys]] = 0.5 * np.log1p(seen) if origin.startswith("br-") else 0
        wrong[at, [columns[rows[key]] for key in token.keys if rows[key] in columns]] = 0
    return torch.tensor(list(columns)), torch.tensor(bias), torch.tensor(wrong)


def loss(network, dictionary, batch, counts, taught):
    targets, states, topics = read(network, batch)
    states = functional.dropout(states, 0.1)
    classed = [at for at, (token, _) in enumerate(targets) if token.kind]
    kinds = torch.tensor([lessons.CLASSES.index(targets[at][0].kind) for at in classed], dtype=torch.long)
    total = 0.2 * functional.cross_entropy(network.kind(states[classed]), kinds, reduction="sum")

    sensed = [at for at, (token, _) in enumerate(targets) if token.keys]
    targets = [targets[at] for at in sensed]
    rows, bias, wrong = choices(targets, counts)
    with torch.autocast("cpu"):
        uses = network.use(states[sensed])
    senses = dictionary.vectors(network, rows, float(torch.rand(1) > 0.25))
    scores = SHARPNESS * functional.normalize(uses.float()) @ senses.T
    none = SHARPNESS * network.none.expand(len(scores), 1)
    offered = scores + bias
    right = (offered + wrong).logsumexp(1)
    among_readings = torch.cat([offered, none], 1).logsumexp(1) - right
    among_all = scores.logsumexp(1) - (scores + wrong).logsumexp(1)
    # With the right sense taken away, "none of these" should win.
    others = scores.masked_fill((bias < -1) | (wrong == 0), -1e4)
    without = torch.cat([others, none], 1).logsumexp(1) - none[:, 0]
    weights = torch.tensor([min(1, 30 / max(counts[token.keys[0]], 1)) ** 0.5 for token, _ in targets])
    total += (weights * (right > -1e3) * (among_readings + 0.3 * among_all + 0.1 * without)).sum()

    held = [at for at, window in enumerate(batch) if window[0] in taught]
    if held:
        centre = torch.tensor(dictionary.centre)
        wanted = torch.tensor(np.array([taught[batch[at][0]] for at in held])) - centre
        total += 60 * (1 - functional.cosine_similarity(functional.normalize(topics[held]) - centre, wanted)).sum()
    return total / 200


@torch.no_grad()
def accuracy(network, dictionary, steps, counts):
    """On held-out files: the right sense among all readings, with and without relations, and the right class."""
    hits = defaultdict(list)
    for batch in steps:
        targets, states, _ = read(network, batch)
        kinds = network.kind(states).argmax(1).tolist()
        hits["class"] += [lessons.CLASSES[k] == t.kind for k, (t, _) in zip(kinds, targets, strict=True) if t.kind]
        sensed = [at for at, (token, _) in enumerate(targets) if token.keys]
        rows, bias, wrong = choices([targets[at] for at in sensed], counts)
        uses = functional.normalize(network.use(states[sensed]))
        for name, known in ("sense", 1.0), ("gloss alone", 0.0):
            best = (SHARPNESS * uses @ dictionary.vectors(network, rows, known).T + bias).argmax(1, keepdim=True)
            hits[name] += (wrong.gather(1, best) == 0).flatten().tolist()
    return ", ".join(f"{name} {100 * np.mean(found):.1f}" for name, found in hits.items())


def train(folder, tokenizer, dictionary, embed):
    """`embed` gives the frozen model's sentence embeddings of windows."""
    torch.manual_seed(0)
    rng, semcor = np.random.default_rng(0), lessons.semcor()
    kept = [sentence for sentence in semcor if not lessons.held_out(sentence.origin)]
    held = batches(list(windows([s for s in semcor if lessons.held_out(s.origin)], tokenizer)), rng)
    counts, sentences = lessons.counts(kept), kept + lessons.examples()
    network = Network(folder, len(lessons.CLASSES), int(dictionary.fields.max()) + 1)
    with torch.no_grad():
        states = torch.cat([read(network, batch)[1] for batch in held[:20]])
        network.mean, network.spread = states.mean(0), 2 * states.std(0)
    adapters = list(network.layers.parameters())
    heads = [value for name, value in network.named_parameters() if not name.startswith("layers")]
    optimiser = torch.optim.AdamW([{"params": adapters}, {"params": heads}], betas=(0.9, 0.98), fused=True)

    def varied(token):
        return lessons.abbreviated(token, rng) if token.kind == "n" and rng.random() < ACRONYMS else token

    started = time.monotonic()
    for done in range(PASSES):
        glosses = [lessons.gloss(lessons.synsets()[row]) for row in rng.choice(len(lessons.synsets()), GLOSSES_A_PASS)]
        changed = [lessons.Sentence(list(map(varied, tokens)), origin) for tokens, origin in sentences]
        found = list(windows(changed + glosses, tokenizer))
        chosen = [ids for ids, _, origin in found if rng.random() < (4 if origin == "gloss" else 1) * TAUGHT]
        taught, steps = dict(zip(chosen, embed(chosen), strict=True)), batches(found, rng)
        for number, batch in enumerate(steps, 1):
            gone = (done + number / len(steps)) / PASSES
            for group, rate in zip(optimiser.param_groups, (5e-4, 1e-3), strict=True):
                group["lr"] = rate * min(gone / 0.04, 1.01 - gone)
            optimiser.zero_grad()
            loss(network, dictionary, batch, counts, taught).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            if number % 400 == 100 or number == len(steps):
                result = accuracy(network, dictionary, held, counts)
                print(f"{gone:.0%} after {time.monotonic() - started:.0f} s: {result}", flush=True)
    return network
