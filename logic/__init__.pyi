from .constraints import (
    Model as Model,
    all_different as all_different,
    all_of as all_of,
    any_of as any_of,
    circuit as circuit,
    clue as clue,
    cumulative as cumulative,
    domain as domain,
    element as element,
    implies as implies,
    max_of as max_of,
    maximise as maximise,
    min_of as min_of,
    minimise as minimise,
    no_overlap as no_overlap,
    predicate as predicate,
    table as table,
    unknown as unknown,
    unknowns as unknowns,
)
from .goals.control import (
    conda as conda,
    condu as condu,
    findallo as findallo,
    neq as neq,
    noto as noto,
    onceo as onceo,
)
from .goals.goals import (
    Goal as Goal,
    conde as conde,
    condeseq as condeseq,
    eq as eq,
    everyg as everyg,
    fail as fail,
    lall as lall,
    lany as lany,
    lanyseq as lanyseq,
    success as success,
)
from .goals.interop import (
    EarlyGoalError as EarlyGoalError,
    goaleval as goaleval,
    goalify as goalify,
    permuteq as permuteq,
    reify as reify,
    seteq as seteq,
    unifiable as unifiable,
    unify as unify,
    variables as variables,
)
from .goals.restrictions import absento as absento, numbero as numbero, symbolo as symbolo
from .goals.tabling import relation as relation
from .propositional import (
    Cnf as Cnf,
    Formula as Formula,
    PropositionalKB as PropositionalKB,
    entails as entails,
    resolution as resolution,
    to_cnf as to_cnf,
    truth_table as truth_table,
)
from .relations.algebra import matcho as matcho
from .relations.arithmetic import (
    addo as addo,
    betweeno as betweeno,
    divo as divo,
    geo as geo,
    gto as gto,
    leo as leo,
    lto as lto,
    modo as modo,
    mulo as mulo,
    subo as subo,
)
from .relations.facts import Relation as Relation, fact as fact, facts as facts
from .relations.lists import (
    appendo as appendo,
    conso as conso,
    heado as heado,
    lengtho as lengtho,
    membero as membero,
    ntho as ntho,
    nullo as nullo,
    permuteo as permuteo,
    reverseo as reverseo,
    selecto as selecto,
    tailo as tailo,
)
from .relations.primes import factorso as factorso, next_primeo as next_primeo, primeo as primeo
from .relations.running import run as run
from .rules.base import KnowledgeBase as KnowledgeBase
from .rules.proofs import Proof as Proof
from .terms.terms import (
    Term as Term,
    Var as Var,
    cons as cons,
    isvar as isvar,
    var as var,
    vars as vars,
)
