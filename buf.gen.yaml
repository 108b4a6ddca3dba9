# `npm run protos` writes NAME_pb.ts next to each NAME.proto in lib/.
version: v2
plugins:
  - local: protoc-gen-es
    out: lib
    opt: target=ts
