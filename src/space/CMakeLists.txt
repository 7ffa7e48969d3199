cutune_library(space
  SOURCES
    expr/bounds.cpp expr/evaluator.cpp expr/expression.cpp expr/functions.cpp expr/lanes.cpp
    expr/lexer.cpp expr/operators.cpp expr/parser.cpp expr/program.cpp
    solver/constraint.cpp solver/constraint_cache.cpp solver/enumeration.cpp solver/group.cpp
    solver/sampling.cpp solver/space.cpp solver/tabulate.cpp
  USES cutune_core)
