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
from .search.control import findallo as findallo, neq as neq, noto as noto
from .search.foreign import goaleval as goaleval
from .search.goals import (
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
from .search.machine import run as run
from .search.tabling import relation as relation
from .search.terms import Term as Term, cons as cons, isvar as isvar, var as var, vars as vars
