; A van carries parcels, one at a time, along roads of different lengths.
(define (domain delivery)
  (:requirements :typing :negative-preconditions :action-costs)
  (:types place parcel)
  (:predicates (van-at ?p - place) (at ?x - parcel ?p - place) (carrying ?x - parcel) (full)
               (road ?from ?to - place))
  (:functions (length ?from ?to - place) (total-cost))

  (:action drive
    :parameters (?from ?to - place)
    :precondition (and (van-at ?from) (road ?from ?to))
    :effect (and (van-at ?to) (not (van-at ?from)) (increase (total-cost) (length ?from ?to))))

  (:action load
    :parameters (?x - parcel ?p - place)
    :precondition (and (van-at ?p) (at ?x ?p) (not (full)))
    :effect (and (carrying ?x) (full) (not (at ?x ?p)) (increase (total-cost) 1)))

  (:action unload
    :parameters (?x - parcel ?p - place)
    :precondition (and (van-at ?p) (carrying ?x))
    :effect (and (at ?x ?p) (not (carrying ?x)) (not (full)) (increase (total-cost) 1))))
