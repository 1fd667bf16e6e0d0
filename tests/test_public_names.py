"""Every name and module path of release 0.1.0 is still there. New names need no entry here."""

import importlib

import pytest

RELEASED = {
    "agents": """
        Agent AlphaBetaAgent ByReversals ByVisits Choices ClassifierAgent DeepQAgent DivergedError
        ExpectedSarsaAgent ExpectiminimaxAgent ExponentialDecay GoalBasedAgent GreedyAgent
        ImitationAgent KnowledgeBasedAgent LinearDecay MCTSAgent MinMax MinesweeperAgent
        MinimaxAgent ModelBasedAgent MonteCarloAgent NeatAgent NetworkAgent NeuralNetwork
        OptimisingAgent Perceptron Plan Problem PureAgent QLearningAgent Queens RandomAgent
        RewardLoopError Rule SarsaAgent SimpleReflexAgent Solution TableDrivenAgent
        UtilityBasedAgent UtilityWumpusAgent WumpusAgent activation alphabeta always_cooperate
        always_defect because evolve expectiminimax grudger guided_parker iterative_alphabeta
        load_agent logic_vacuum mcts minimax model_based_driver model_based_parker
        model_based_vacuum optimise pavlov percept_facts policy_iteration reflex_driver
        reflex_keeper reflex_parker reflex_vacuum save_agent solve solving_valet team_vacuum
        tit_for_tat value_iteration
    """,
    "environments": """
        Bandit Belief BeliefWorld CarPark Cave Cells CliffWalking ConnectFour Distribution
        Environment Game GridWorld GridlockError LabelledData ManyAgentEnvironment
        ManyAgentSimulator Message Minesweeper Missionaries Mixture Network Nim PEAS ParkingLot
        ParkingLots Pet Pig PrisonersDilemma QueensWorld RiverCrossing Round RouteWorld Simulator
        SlidingPuzzle Stream Tables TicTacToe Timed VacuumTeam VacuumWorld Valet Walkers WaterJugs
        WinLoseGame World WumpusWorld at_random chance check erlang_b every from_gymnasium
        mmc_wait outcomes resolve_moves sampled send tabulate to_gymnasium to_pettingzoo uniform
        weighted
    """,
    "experiments": """
        Classification Confusion Episode Evaluation Optimum Results Step Training Verdict against
        analyze best_reflex break_even classify compare confusion diagnose evaluate load_results
        optimum regret simulate sweep sweep_file tournament train verify
    """,
    "logic": """
        Cnf EarlyGoalError Formula Goal KnowledgeBase Model Proof PropositionalKB Relation Term
        Var addo all_different all_of any_of appendo betweeno clue conde condeseq cons conso divo
        domain entails eq everyg fact factorso facts fail findallo geo goaleval goalify gto heado
        implies isvar lall lany lanyseq lengtho leo lto matcho max_of maximise membero min_of
        minimise modo mulo neq next_primeo noto ntho nullo permuteo permuteq predicate primeo
        reify relation resolution reverseo run selecto seteq subo success table tailo to_cnf
        truth_table unifiable unify unknown unknowns var variables vars
    """,
    "views": """
        Replay board html_table plot_fitness plot_network plot_picture plot_proof plot_states
        plot_values replay replay_search replay_trace
    """,
    "common": """
        AgentError BudgetError InputError NoPlanError NotExactError PeaslabError WorldError brief
        progress suggest
    """,
    "agents.search": """
        METHODS Plan search
    """,
    "agents.mdp": """
        PrecisionError RewardLoopError Solution policy_iteration solve value_iteration
    """,
    "experiments.grading": """
        Assignment Criterion Grades Verdict always at_least finishes grade load_assignment never
        within
    """,
    "logic.propositional": """
        Cnf Entailment Formula PropositionalKB Resolution TruthTable Vocabulary entails parse
        resolution to_cnf truth_table
    """,
    "logic.puzzles": """
        AUSTRALIA Grid LogicGrid colouring cryptarithm fewest_colours format_sudoku
        generate_sudoku knights logic_grid magic_square queens read_equations read_graph
        read_sudokus sudoku zebra
    """,
    "common.errors": """
        AgentError BudgetError InputError NoPlanError NotExactError PeaslabError WorldError brief
        suggest
    """,
}


@pytest.mark.parametrize("path", RELEASED)
def test_released_names_are_still_exported(path):
    module = importlib.import_module(f"peaslab.{path}")
    exported = getattr(module, "__all__", dir(module))
    names = RELEASED[path].split()
    assert [name for name in names if name not in exported or not hasattr(module, name)] == []


def test_the_list_is_whole():
    packages = "agents", "environments", "experiments", "logic", "views"
    assert sum(len(RELEASED[package].split()) for package in packages) == 256
