"""Every GraphQL document that is sent to Linear. Values go in variables, and never into this text.

Linear refuses a query whose lists, multiplied out, could hold too much, so every list has its `first`.
"""

_STATUS = "identifier trashed archivedAt state { name type }"
_RELATIVE = "identifier title trashed state { name }"
_ISSUE = f"""
    id url title description updatedAt {_STATUS}
    assignee {{ name displayName }}
    children(first: 1) {{ nodes {{ id }} }}
    sharedAccess {{ viewerHasOnlySharedAccess }}
"""
_PAGE = "pageInfo { hasNextPage endCursor }"
_TEAM = "teams(first: 1, filter: { key: { eq: $team } })"

TEAM = f"""query ($team: String!) {{
    {_TEAM} {{ nodes {{ id name visibility states(first: 100) {{ nodes {{ id name }} }} }} }}
}}"""

TEAMS = f"query ($after: String) {{ teams(first: 100, after: $after) {{ nodes {{ key name }} {_PAGE} }} }}"

ACCOUNT = "query { viewer { name } organization { urlKey } }"

USERS = """query ($name: String!) {
    users(first: 10, filter: { or: [
        { displayName: { eqIgnoreCase: $name } },
        { name: { eqIgnoreCase: $name } },
        { email: { eqIgnoreCase: $name } }
    ] }) { nodes { id name displayName } }
}"""

MEMBERS = f"""query ($team: String!) {{
    {_TEAM} {{
        nodes {{ members(first: 100, filter: {{ app: {{ eq: false }} }}) {{ nodes {{ name displayName }} }} }}
    }}
}}"""

LABELS = """query ($filter: IssueLabelFilter!) {
    issueLabels(first: 250, filter: $filter) { nodes { id name } }
}"""

ISSUE = f"""query ($id: String!) {{
    issue(id: $id) {{ {_ISSUE} parent {{ identifier }} labels(first: 100) {{ nodes {{ id name }} }} }}
}}"""

DISCUSSION = f"""query ($id: String!, $after: String) {{
    issue(id: $id) {{
        comments(first: 100, after: $after) {{
            nodes {{ body createdAt user {{ name }} externalUser {{ name }} botActor {{ name }} }}
            {_PAGE}
        }}
    }}
}}"""

RELATIVES = f"""query ($id: String!) {{
    issue(id: $id) {{
        parent {{ {_RELATIVE} }}
        children(first: 100) {{ nodes {{ {_RELATIVE} }} }}
        relations(first: 50) {{ nodes {{ type relatedIssue {{ {_RELATIVE} }} }} }}
        inverseRelations(first: 50) {{ nodes {{ type issue {{ {_RELATIVE} }} }} }}
    }}
}}"""

CHANGES = f"""query ($team: String!, $filter: IssueFilter!, $after: String) {{
    issues(first: 100, after: $after, filter: $filter, orderBy: createdAt, includeArchived: true) {{
        nodes {{ {_ISSUE} }}
        {_PAGE}
    }}
    {_TEAM} {{ nodes {{ id }} }}
}}"""

STATUSES = f"""query ($team: String!, $numbers: [Float!]!, $first: Int!) {{
    issues(
        first: $first,
        filter: {{ team: {{ key: {{ eq: $team }} }}, number: {{ in: $numbers }} }},
        includeArchived: true
    ) {{ nodes {{ {_STATUS} }} }}
    {_TEAM} {{ nodes {{ id }} }}
}}"""

COMMENT = "query ($id: String!) { comment(id: $id) { url } }"

CREATE_ISSUE = """mutation ($input: IssueCreateInput!) {
    issueCreate(input: $input) { success issue { url } }
}"""

UPDATE_ISSUE = """mutation ($id: String!, $input: IssueUpdateInput!) {
    issueUpdate(id: $id, input: $input) { success }
}"""

CREATE_COMMENT = """mutation ($input: CommentCreateInput!) {
    commentCreate(input: $input) { success comment { url } }
}"""

CREATE_LABEL = """mutation ($input: IssueLabelCreateInput!) {
    issueLabelCreate(input: $input) { success issueLabel { id } }
}"""

ATTACH = "mutation ($input: AttachmentCreateInput!) { attachmentCreate(input: $input) { success } }"

PROBE = 'mutation { issueUpdate(id: "00000000-0000-4000-8000-000000000000", input: {}) { success } }'
