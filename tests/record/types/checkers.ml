(* The ways in which a static analyser hides its data from a reader of interfaces. *)

type name = { cls : string; meth : string }
type procedure = { name : name; lines : int array }

module type DOMAIN = sig
  type t

  val analyse : procedure -> t
end

module type CHECKER = sig
  val run : procedure -> unit
end

module Make (Domain : DOMAIN) = struct
  type summary = { of_procedure : name; post : Domain.t }

  let cache : (name, summary) Hashtbl.t = Hashtbl.create 16

  let run procedure =
    Hashtbl.replace cache procedure.name
      { of_procedure = procedure.name; post = Domain.analyse procedure }
end

type interval = { low : int; high : int; widened : bool }

module Bounds = Make (struct
  type t = interval list

  let analyse procedure =
    List.init 5 (fun low ->
        { low; high = Array.length procedure.lines; widened = false })
end)

let registry : (module CHECKER) list ref = ref [ (module Bounds : CHECKER) ]

class reporter =
  object
    val mutable issues : (name * string) list = []
    method add name = issues <- (name, String.make 300 'i') :: issues
  end

let reporter = new reporter

let source_of =
  let memo : (name, bytes) Hashtbl.t = Hashtbl.create 16 in
  fun name ->
    if not (Hashtbl.mem memo name) then Hashtbl.add memo name (Bytes.create 400);
    Hashtbl.find memo name

exception Failed of float array * name

let failures : exn list ref = ref []
let verdicts : [ `Safe | `Unsafe of name * int64 ] list ref = ref []
