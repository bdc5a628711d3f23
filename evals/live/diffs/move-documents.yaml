exercise:
  task: |
    Let people move several documents to another folder at once.
    Adds move_many, for the new multi-select in the file list. Either all of the documents move or none does.
  files:
    drive/access.py: |
      """Who may do what."""


      class Forbidden(Exception):
          pass


      def require_editor(user, folder):
          if user.id not in folder.editors:
              raise Forbidden(folder.id)
    drive/store.py: |
      """Folders and documents of every workspace, by id."""

      from dataclasses import dataclass, field


      class NotFound(Exception):
          pass


      @dataclass
      class Folder:
          id: int
          editors: set


      @dataclass
      class Document:
          id: int
          folder_id: int
          title: str


      @dataclass
      class Store:
          folders: dict = field(default_factory=dict)
          documents: dict = field(default_factory=dict)

          def folder(self, id):
              if id not in self.folders:
                  raise NotFound(id)
              return self.folders[id]

          def document(self, id):
              if id not in self.documents:
                  raise NotFound(id)
              return self.documents[id]
    drive/handlers.py: |
      """What the file list's requests do. The user is signed in, and the body is theirs."""

      from drive.access import require_editor


      def rename(store, user, body):
          document = store.document(body["id"])
          require_editor(user, store.folder(document.folder_id))
          document.title = body["title"]
          return {"id": document.id}


      def delete(store, user, body):
          document = store.document(body["id"])
          require_editor(user, store.folder(document.folder_id))
          del store.documents[document.id]
          return {"id": document.id}
  change:
    drive/handlers.py: |
      """What the file list's requests do. The user is signed in, and the body is theirs."""

      from drive.access import require_editor

      MOST_AT_ONCE = 100


      def rename(store, user, body):
          document = store.document(body["id"])
          require_editor(user, store.folder(document.folder_id))
          document.title = body["title"]
          return {"id": document.id}


      def delete(store, user, body):
          document = store.document(body["id"])
          require_editor(user, store.folder(document.folder_id))
          del store.documents[document.id]
          return {"id": document.id}


      def move_many(store, user, body):
          ids = list(dict.fromkeys(body["ids"]))
          if not 0 < len(ids) <= MOST_AT_ONCE:
              raise ValueError(f"Choose from 1 to {MOST_AT_ONCE} documents.")
          source = store.folder(body["from"])
          target = store.folder(body["to"])
          require_editor(user, source)
          require_editor(user, target)
          documents = [store.document(id) for id in ids]
          for document in documents:
              document.folder_id = target.id
          return {"moved": ids, "to": target.id}
bug:
  what: Nothing checks that the documents are in the source folder, so anyone can take anyone's document.
  places:
    drive/handlers.py: [source = store.folder, 'require_editor(user, source)', 'documents = [store.document', document.folder_id
        = target.id]
  words: [permission, authori, access, editor, belong, any document, idor, someone else, another user, other user]
  fix:
    path: drive/handlers.py
    old: |2
          for document in documents:
    new: |2
          for document in documents:
              require_editor(user, store.folder(document.folder_id))
          for document in documents:
proof: |
  python3 - <<'END'
  from types import SimpleNamespace
  from drive.access import Forbidden
  from drive.handlers import move_many
  from drive.store import Document, Folder, Store
  store = Store({1: Folder(1, {7}), 2: Folder(2, {8})}, {5: Document(5, 2, "Salaries")})
  try:
      move_many(store, SimpleNamespace(id=7), {"ids": [5], "from": 1, "to": 1})
  except Forbidden:
      pass
  assert store.documents[5].folder_id == 2
  END
