"""The queries behind the lookup tools. Each is given the `ProjectView`s of one viewer."""
