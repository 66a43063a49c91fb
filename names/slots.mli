(** Which binding the native compiler puts in each field of a unit's block. *)

type contents =
  | Value of Types.type_expr
  | Spread_module  (** its members have slots of their own *)
  | Other

type slot = { name : string;  (** within the unit, such as [Cache.table] *) contents : contents }

val of_unit : Build_files.compiled -> slot list
