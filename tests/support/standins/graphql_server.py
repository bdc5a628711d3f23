"""Runs a GraphQL document on plain dictionaries, and checks it against Linear's schema where that is at hand.

The schema is kept beside the checkout under its own licence. Without it, a field or an argument that the
dictionaries lack is still an error.
"""

from functools import cache, lru_cache
from pathlib import Path

import graphql

SCHEMA = Path(__file__).parents[4] / "shared" / "data" / "specs" / "linear.graphql"


class Invalid(Exception):
    pass


@cache
def schema():
    return graphql.build_schema(SCHEMA.read_text(), assume_valid=True) if SCHEMA.exists() else None


@lru_cache
def operation_in(query):
    try:
        document = graphql.parse(query)
    except graphql.GraphQLError as error:
        raise Invalid(error.message) from None
    if schema() and (errors := graphql.validate(schema(), document)):
        raise Invalid(errors[0].message)
    (operation,) = document.definitions
    return operation


def check_variables(operation, variables):
    declared = operation.variable_definitions or ()
    if unknown := variables.keys() - {one.variable.name.value for one in declared}:
        raise Invalid(f"Undeclared variables: {unknown}")
    if schema() and isinstance(errors := graphql.get_variable_values(schema(), declared, variables), list):
        raise Invalid(errors[0].message)


def arguments(field, variables):
    given = {
        one.name.value: graphql.value_from_ast_untyped(one.value, variables) for one in field.arguments or ()
    }
    return {name: value for name, value in given.items() if value is not graphql.Undefined}


def selected(value, node, variables):
    """Return the fields that a node selects from a value. A field that is a function gets its arguments."""
    if isinstance(value, list):
        return [selected(one, node, variables) for one in value]
    if value is None or not node.selection_set:
        return value
    result = {}
    for field in node.selection_set.selections:
        if (name := field.name.value) not in value:
            raise Invalid(f'Cannot query field "{name}".')
        inner = value[name](**arguments(field, variables)) if callable(value[name]) else value[name]
        result[name] = selected(inner, field, variables)
    return result


def complexity(node, variables):
    """Count as Linear does: 0.1 for a property and 1 for an object, times the size of each page."""
    if not node.selection_set:
        return 0.1
    size = arguments(node, variables).get("first", 50) if isinstance(node, graphql.FieldNode) else 1
    return 1 + sum(
        complexity(field, variables) * (size if field.name.value == "nodes" else 1)
        for field in node.selection_set.selections
    )
