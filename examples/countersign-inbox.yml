# Copy this to .github/workflows/. A transcript pushed to inbox/ on the default branch then gets a pull
# request with its records, and merging that is the approval. See Countersign's docs/records-in-git.md.
name: Countersign inbox

on:
  push:
    branches: ["**"]
    paths: ["inbox/**"]
  # By hand, it takes every transcript in inbox/ that has no records yet.
  workflow_dispatch:

permissions: {}

# There is no concurrency group, as that would cancel a waiting run and lose its transcripts.
jobs:
  propose:
    if: github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      contents: write
      pull-requests: write
    defaults:
      run:
        shell: bash
    env:
      RECORDS: docs/records
    steps:
      - name: Refuse a public repository
        env:
          GH_TOKEN: ${{ github.token }}
          ALLOW_PUBLIC: ${{ vars.COUNTERSIGN_ALLOW_PUBLIC }}
        run: |
          private=$(gh api "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY" --jq .private)
          if [[ $private != true && ${ALLOW_PUBLIC,,} != true ]]; then
            echo "::error::This repository is public, so anyone can read inbox/ and its history." \
              "If that is meant, set the variable COUNTERSIGN_ALLOW_PUBLIC to true."
            exit 1
          fi

      - name: Find the pushed files
        env:
          GH_TOKEN: ${{ github.token }}
          BEFORE: ${{ github.event.before }}
        run: |
          git init --quiet --initial-branch=inbox
          git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          # The token is never on disk, so only the steps that are given it can use it.
          git config "credential.$GITHUB_SERVER_URL.helper" \
            "!printf 'username=x-access-token\\npassword=%s\\n' \"\$GH_TOKEN\" #"
          # The branch as it is now, so that a re-run sees what has been merged since.
          git fetch --quiet --depth=1 origin "$GITHUB_REF"
          git checkout --quiet --detach FETCH_HEAD
          after=HEAD
          before=$(git hash-object -t tree /dev/null)
          # A first push has no commit before it, and a forced one may have lost it.
          if [[ $BEFORE =~ [1-9a-f] ]] && git fetch --quiet --depth=1 origin "$BEFORE" "$GITHUB_SHA"; then
            before=$BEFORE after=$GITHUB_SHA
          fi
          git diff -z --name-only --no-renames --diff-filter=d "$before" "$after" -- inbox/ |
            while IFS= read -r -d '' file; do
              name=${file##*/}
              # Only a plain file, as a link could lead to anything on this machine.
              mode=$(git --literal-pathspecs ls-files --format='%(objectmode)' -- "$file")
              if [[ -f $file && $mode == 100* && $name != .* && ${name^^} != README* ]]; then
                printf '%s\0' "$file"
              fi
            done >"$RUNNER_TEMP/files"

      - name: Install Countersign
        env:
          SOURCE: ${{ secrets.COUNTERSIGN_SOURCE || vars.COUNTERSIGN_SOURCE }}
          VERSION: ${{ vars.COUNTERSIGN_VERSION }}
        run: |
          [[ -s $RUNNER_TEMP/files ]] || exit 0
          if [[ -z $SOURCE ]]; then
            echo "::error::Set the variable COUNTERSIGN_SOURCE to the git URL of Countersign."
            exit 1
          fi
          cd "$RUNNER_TEMP"
          git init --quiet --initial-branch=source source
          git -C source fetch --quiet --depth=1 -- "$SOURCE" "${VERSION:-HEAD}"
          git -C source checkout --quiet --detach FETCH_HEAD
          python3 -m venv countersign
          countersign/bin/pip install --quiet --constraint source/constraints.txt ./source

      - name: Draft the records
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          ANTHROPIC_WORKSPACE_ID: ${{ vars.ANTHROPIC_WORKSPACE_ID || secrets.ANTHROPIC_WORKSPACE_ID }}
          PROJECT: ${{ vars.COUNTERSIGN_PROJECT }}
        run: |
          mapfile -d '' files <"$RUNNER_TEMP/files"
          ((${#files[@]})) || exit 0
          if [[ -z $ANTHROPIC_API_KEY ]]; then
            echo "::warning::The secret ANTHROPIC_API_KEY is not set, so drafts come from plain rules."
          fi
          COUNTERSIGN_HOME=$RUNNER_TEMP/home "$RUNNER_TEMP/countersign/bin/countersign" process \
            --wait-seconds=1800 \
            --json --only-new --out="$RECORDS" --project="$PROJECT" -- "${files[@]}" >"$RUNNER_TEMP/results"

      - name: Open a pull request for each meeting
        # One file that fails holds up no other.
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          [[ -s $RUNNER_TEMP/results ]] || exit 0
          api=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY
          git config user.name Countersign
          git config user.email countersign@noreply.invalid

          pull_in() {
            gh api --method GET "$api/pulls" -f head="${GITHUB_REPOSITORY%/*}:$branch" -f state="$1" \
              --jq '.[0] // empty'
          }

          propose() {
            # The name is made of hex digits alone, and the push below can only create a branch.
            branch=countersign-inbox/$(jq -er '.transcript | select(test("^[0-9a-f]+$"))' <<<"$1")
            git read-tree HEAD
            jq -j '.files[] + "\u0000"' <<<"$1" |
              git --literal-pathspecs add --force --pathspec-from-file=- --pathspec-file-nul
            commit=$(jq -r '.title, "", .checklist' <<<"$1" | git commit-tree -p HEAD "$(git write-tree)")
            if git push --quiet --force-with-lease="refs/heads/$branch:" origin "$commit:refs/heads/$branch"; then
              pull=$(pull_in open)
            else
              git fetch --quiet --depth=1 origin "refs/heads/$branch"
              echo "$branch is there already, and stays as it is. Delete it to have the meeting drafted again."
              commit=FETCH_HEAD
              pull=$(pull_in all)
            fi
            if [[ -z $pull ]]; then
              # Its words come from the commit, so they are true of a branch that an earlier run pushed.
              pull=$(git log -1 --format=%b "$commit" |
                gh api "$api/pulls" -f head="$branch" -f base="${GITHUB_REF#refs/heads/}" \
                  -f title="$(git log -1 --format=%s "$commit")" -F body=@-) || pull=$(pull_in open)
            fi
            if [[ -z $pull ]]; then
              echo "::error::No pull request could be opened. Under Settings, Actions, General, allow" \
                "GitHub Actions to create and approve pull requests. Then re-run this."
              return 1
            fi
            jq -r '"\(.html_url) is \(.state)."' <<<"$pull"
            [[ $(jq -r .state <<<"$pull") == open ]] || return 0
            if ! gh api --silent "$api/issues/$(jq .number <<<"$pull")/labels" -f 'labels[]=needs-human-review'; then
              echo "::error::It could not be labelled. Create the label needs-human-review, then re-run this."
              return 1
            fi
          }

          mapfile -t meetings < <(jq -c '.saved // empty' "$RUNNER_TEMP/results")
          status=0
          for meeting in "${meetings[@]}"; do
            # In the background, an error ends that meeting's turn and no other's.
            propose "$meeting" &
            wait $! || status=1
          done
          exit $status
