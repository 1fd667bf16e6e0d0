; PPDDL, with the domain and the problem in one file. A walker can wade across a stream, and may be
; swept away, or can wait for a ferry that is often full.
(define (domain stream)
  (:requirements :probabilistic-effects :rewards)
  (:predicates (near-bank) (far-bank) (on-ferry))

  (:action wade
    :precondition (near-bank)
    :effect (and (not (near-bank)) (probabilistic 0.8 (far-bank))))

  (:action queue
    :precondition (near-bank)
    :effect (and (decrease (reward) 2)
                 (probabilistic 1/4 (and (on-ferry) (not (near-bank))))))

  (:action sail
    :precondition (on-ferry)
    :effect (and (far-bank) (not (on-ferry)) (decrease (reward) 5))))

(define (problem crossing)
  (:domain stream)
  (:init (near-bank))
  (:goal (far-bank))
  (:goal-reward 100)
  (:metric maximize (reward)))
