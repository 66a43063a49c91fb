type session = { user : string; mutable visits : int list }
type shape = Empty | Circle of float | Named of { label : string; inner : shape } | Pair of shape * shape
type id = Id of int array [@@unboxed]

module By_name = Map.Make (String)

let text length = String.make length 'x'
let session index = { user = text 100; visits = [ index ] }
let hidden = ref (List.init 300 (fun _ -> text 200))
let table : (int, session) Hashtbl.t = Hashtbl.create 16

external same : 'a -> 'a = "%identity"

exception Unused

module Cache = struct
  let queue : (int * string) Queue.t = Queue.create ()

  module Inner : sig
    val touch : unit -> unit
  end = struct
    let counter = Atomic.make [||]
    let touch () = Atomic.set counter (Array.init 500 (fun index -> Some index))
  end
end

include struct
  let included = Array.init 400 (fun index -> Int64.of_int index)
end

open struct
  let opened = Bytes.create 5000
end

module Alias = List

let twice = text 6000
let twice = (String.length twice, text 7000)
let shapes = List.init 50 (fun index -> Pair (Circle (float index), Named { label = text 30; inner = Empty }))
let by_name = List.fold_left (fun map index -> By_name.add (string_of_int index) (Id [| index |]) map) By_name.empty [ 1; 2; 3 ]
let forced = lazy (Array.make 900 opened)

let fill () =
  for index = 1 to 1000 do
    Hashtbl.replace table index (session index);
    Queue.add (index, text 20) Cache.queue
  done;
  Cache.Inner.touch ();
  ignore (Sys.opaque_identity (hidden, included, twice, shapes, by_name, Lazy.force forced))
