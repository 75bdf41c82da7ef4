"""The selection stage: the method and k that the options ask for, or else that suit the structure."""

from dataclasses import dataclass, fields, replace

from zentroid.analysis.inheritance import Precedent
from zentroid.analysis.options import MOST_GROUPS, Options, flag
from zentroid.analysis.selection.automatic import automatic, number_of_groups
from zentroid.analysis.selection.choice import Choice, Proposal, explained
from zentroid.analysis.selection.relevance import groups_matter
from zentroid.analysis.selection.sweep import Sweep
from zentroid.analysis.structure.stage import Structure
from zentroid.errors import InputError
from zentroid.findings import Finding
from zentroid.methods import METHODS, method_class, takes
from zentroid.methods.base import Clustering, Method
from zentroid.methods.kmeans import KMeans
from zentroid.methods.mixture import GaussianMixture
from zentroid.methods.path import Path
from zentroid.metrics.partition import agreement, ranks_by_size
from zentroid.model.metric import SELF_SCALING


@dataclass(frozen=True)
class Selection:
    path: Path  # of the method that gave the groups
    clustering: Clustering  # of the distinct rows, largest group first
    sweep: Sweep
    choice: Choice
    findings: tuple[Finding, ...]
    overruled: Clustering | None  # what k-means gave, where the groups' shape ruled it out
    separated: int  # the groups that density valleys part, or 1 where those do not matter

    @property
    def method(self) -> Method:
        return self.path.method


def require_fitting_options(options: Options) -> None:
    """Refuses an option that belongs to other methods than the one asked for."""
    if options.metric in SELF_SCALING and options.pca is not None:
        raise InputError("--metric {metric} measures the columns themselves. Leave out --pca.", metric=options.metric)
    given = options.changed().keys() - ({"metric"} if options.metric == "euclidean" else set())
    for name in sorted(given & {*Options.named("of_method"), "k"}):
        if not takes(options.method, name):
            raise InputError(
                "{option} does not apply to --method {method}. Leave it out, or choose one of: {methods}.",
                option=flag(name),
                method=options.method,
                methods=", ".join(method for method in ("auto", *METHODS) if takes(method, name)),
            )


def select(structure: Structure, options: Options, precedent: Precedent | None) -> Selection:
    if options.k is not None and options.k > (distinct := len(structure.data.X)):
        raise InputError(
            "-k {k} asks for too many groups: there are {distinct} distinct rows to fit. Choose at most {most}.",
            k=options.k,
            distinct=distinct,
            most=distinct,
        )
    proposal = _propose(structure, options)
    if precedent is not None and proposal.path.method.takes_k:
        proposal = _following(precedent, proposal, structure, options)
    path, clustering, sweep = proposal.path, proposal.clustering, proposal.sweep
    if clustering.k > MOST_GROUPS:
        raise InputError(
            "These options give {k} groups, and at most {most} can be described. "
            "Raise --eps, --height or --min-cluster-size.",
            k=clustering.k,
            most=MOST_GROUPS,
        )
    if sweep.path is path:
        sweep = sweep.through(clustering)
    ranks = ranks_by_size(clustering.labels, structure.data.weights)
    findings = tuple(finding.regrouped(ranks) for finding in (*proposal.findings, *clustering.findings))
    if not path.metric.is_euclidean:
        findings += (Finding("metric", metric=path.metric.name),)
    proposal = replace(proposal, clustering=clustering.relabelled(ranks), sweep=sweep)
    separated = _separated(structure, sweep)
    choice = explained(proposal, structure.natural, options)
    return Selection(path, proposal.clustering, sweep, choice, findings, proposal.overruled, separated)


def _following(precedent: Precedent, fresh: Proposal, structure: Structure, options: Options) -> Proposal:
    """The previous method and groups while the data has not moved. Otherwise a fresh fit, at the previous k or so."""
    if precedent.still_holds(options) and fresh.reason != "height":
        path = _path(structure, method_class(precedent.model.method), options)
        kept, rows = path.continued(precedent.cells, precedent.groups), structure.data.sample.rows
        if path is fresh.path and agreement(kept.labels[rows] + 1, fresh.clustering.labels[rows] + 1) == 1:
            return fresh
        sweep = Sweep.of(fresh.sweep.path, [structure.natural.k, kept.k], options.k_max)
        return Proposal(path, kept, fresh.reason if kept.k == fresh.clustering.k else "previous", sweep)
    k = precedent.inherited_k(fresh.clustering.k, fresh.reason, _separated(structure, fresh.sweep), options)
    return fresh if k == fresh.clustering.k else replace(_propose(structure, replace(options, k=k)), reason="previous")


def _separated(structure: Structure, sweep: Sweep) -> int:
    natural = structure.natural
    matter = natural.respects_regions if structure.data.has_categories else groups_matter(natural, sweep)
    return natural.parts if matter else 1


def _path(structure: Structure, kind: type[Method], options: Options) -> Path:
    kind = kind.suiting(structure.data)
    return structure.path(kind(**{option.name: getattr(options, option.name) for option in fields(kind)}))


def _propose(structure: Structure, options: Options) -> Proposal:
    def swept(path: Path, k: int) -> Sweep:
        path = _path(structure, KMeans, options) if path.method.finds_k else path
        return Sweep.of(path, [structure.natural.k, k], options.k_max)

    has_categories = structure.data.has_categories
    unaided = GaussianMixture if has_categories and not options.sets_distances else KMeans
    path = _path(structure, unaided if options.method == "auto" else method_class(options.method), options)
    if options.k is None and (own := path.own_choice(options.k_max)):
        return Proposal(path, *own, swept(path, own[0].k))
    sweep = swept(path, options.k or 1)
    k, reason = number_of_groups(structure, sweep, options)
    if isinstance(path.method, KMeans) and not has_categories:
        return automatic(structure, sweep, k, reason, options)
    return Proposal(path, path.clustering(k), reason, sweep)
